// Written by `growmos integrate`. Delete this line to keep your own edits.
import { execFile } from "node:child_process"

const EDITS = ["edit", "multiedit", "write", "apply_patch"]

export const Growmos = async ({ directory: cwd }) => {
  // What the hook printed, or nothing where growmos is missing, slow or failing.
  const hook = (event, session_id, input) =>
    new Promise((resolve) => {
      const words = ["hook", event, "--graph", "auto", "--client", "opencode"]
      const options = { cwd, timeout: 10000 }
      const child = execFile("growmos", words, options, (error, printed) => resolve(error ? "" : printed.trim()))
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ cwd, session_id, ...input }))
    }).catch(() => "")

  // Each session's brief, and what was recalled for each of its prompts.
  const sessions = new Map()
  const session = (id) => {
    if (!sessions.has(id)) sessions.set(id, hook("session-start", id).then((brief) => ({ brief, recalled: new Map() })))
    return sessions.get(id)
  }

  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") sessions.delete(event.properties.sessionID)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
      const { recalled } = await session(sessionID)
      recalled.set(message.id, await hook("prompt", sessionID, { prompt }))
    },
    // Unlike the system prompt and the stored message, this is not sent with the request for a title.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const [at, { info, parts }] of messages.filter((each) => each.info.role === "user").entries()) {
        const { brief, recalled } = await session(info.sessionID)
        const text = [at === 0 && brief, recalled.get(info.id)].filter(Boolean).join("\n\n")
        const part = { id: `${info.id}-growmos`, sessionID: info.sessionID, messageID: info.id, synthetic: true }
        if (text && !parts.some(({ id }) => id === part.id)) parts.push({ ...part, type: "text", text })
      }
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const event = tool === "bash" ? "command" : EDITS.includes(tool) && "edit"
      const reason = event && (await hook(event, sessionID, { tool_input: args }))
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const event = tool === "read" ? "read" : EDITS.includes(tool) && "post-edit"
      const lessons = event && (await hook(event, sessionID, { tool_input: args }))
      if (lessons) result.output += `\n\n${lessons}`
    },
  }
}
