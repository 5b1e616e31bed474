"""One session of Claude Code, as far as its hooks can tell: it runs what `integrate` has registered."""

import json
import os
import re
import subprocess
from pathlib import Path

from benchmarks.stores import GROWMOS


class HookedSession:
    def __init__(self, root, session_id):
        self.root = Path(root).absolute()
        self.session_id = session_id
        self.registered = json.loads((self.root / ".claude/settings.json").read_text(encoding="utf-8"))["hooks"]

    def commands(self, event, subject=""):
        groups = [each for each in self.registered.get(event, ()) if re.fullmatch(each.get("matcher") or ".*", subject)]
        return [hook["command"] for group in groups for hook in group["hooks"]]

    def payload(self, event, **said):
        return json.dumps({"session_id": self.session_id, "cwd": str(self.root), "hook_event_name": event, **said})

    def fire(self, event, subject="", **said):
        """What the hooks for an event put before the agent, and whether one of them denied the call."""
        path = f"{Path(GROWMOS).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "CLAUDE_PROJECT_DIR": str(self.root)}
        texts, is_denied = [], False
        for command in self.commands(event, subject):
            done = subprocess.run(
                command,
                shell=True,
                cwd=self.root,
                env=environment,
                input=self.payload(event, **said),
                capture_output=True,
                text=True,
                check=True,
            )
            reply = json.loads(done.stdout or "{}")
            own = reply.get("hookSpecificOutput", {})
            texts += [own.get("additionalContext"), own.get("permissionDecisionReason"), reply.get("reason")]
            is_denied = is_denied or own.get("permissionDecision") == "deny"
        return "\n".join(filter(None, texts)), is_denied

    def start(self, prompt):
        opening, _ = self.fire("SessionStart", "startup", source="startup")
        recalled, _ = self.fire("UserPromptSubmit", prompt=prompt)
        return f"{opening}\n{recalled}".strip()

    def read(self, path):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(self.root / path)}}
        return "\n".join(self.fire(event, "Read", **call)[0] for event in ("PreToolUse", "PostToolUse")).strip()

    def write(self, path, text):
        """Write a file unless a hook denies it. Returns the hooks' text, and whether one did."""
        file = self.root / path
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": text}}
        before, is_denied = self.fire("PreToolUse", "Write", **call)
        if is_denied:
            return before, True
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return f"{before}\n{self.fire('PostToolUse', 'Write', **call)[0]}".strip(), False

    def stop(self):
        return self.fire("Stop", stop_hook_active=False)[0]
