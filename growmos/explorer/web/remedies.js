// The commands that settle what is found, for one item or for a selection. A remedy is a label and a command.

const IDS_PER_COMMAND = 200; // Some shells take no more than about 8,000 characters in a line.

const GRAPH_DOUBTS = {
  drifted: "The code that it is anchored to has changed.",
  disputed: "Something else on record says otherwise.",
  unverified: "Its extraction gave no quote that the document holds.",
  stale: "What it was made from has changed since.",
};

// One word for a POSIX shell.
function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

function withIds(command, items) {
  const lines = [];
  for (let start = 0; start < items.length; start += IDS_PER_COMMAND) {
    const ids = items.slice(start, start + IDS_PER_COMMAND).map((item) => item.id);
    const endOfOptions = ids.some((id) => id.startsWith("-")) ? ["--"] : [];
    lines.push([command, ...endOfOptions, ...ids.map(shellWord)].join(" "));
  }
  return lines.join("\n");
}

const eachOf = (items, command) => [...new Set(items.flatMap((item) => command(item)))].join("\n");

function lessonRemedies(lessons, them) {
  const { commands } = graph, own = lessons.filter((lesson) => !lesson.repo);
  const kept = own.filter(isLive), only = lessons.length === 1 ? kept[0] : undefined;
  const doubtsOf = (lesson) => lesson.details.doubts ?? [];
  const confirmable = kept.filter((lesson) => doubtsOf(lesson).some((doubt) => doubt.can_confirm));
  const unreached = kept.filter((lesson) => flagsOf(lesson).includes(OUT_OF_REACH));
  const withheld = kept.filter((lesson) => hasMark(lesson, "draft") || hasMark(lesson, "deprecated"));
  const archived = own.filter((lesson) => hasMark(lesson, "archived"));
  const ofHandbooks = lessons.filter((lesson) => lesson.repo && effectOf(lesson));
  const edit = (options) => (lesson) => `${commands.correct} ${shellWord(lesson.id)} ${options}`;
  return [
    [`Confirm ${them(confirmable)}`, withIds(commands.confirm, confirmable)],
    ...(only ? doubtsOf(only).flatMap((doubt) => Object.entries(doubt.commands)) : []),
    [`Have your agent write triggers for ${them(unreached)}`, withIds(commands.triggers, unreached)],
    ["Tie it to a file or a glob", only && eachOf(unreached, edit('--files "PATH"'))],
    [`Put ${them(withheld)} in force`, eachOf(withheld, edit("--status active"))],
    ["Correct it", only?.correction],
    [`Retire ${them(kept)}`, withIds(commands.retire, kept)],
    [`Restore ${them(archived)}`, withIds(commands.restore, archived)],
    [`Opt out of ${them(ofHandbooks)}`,
      eachOf(ofHandbooks, (lesson) => `growmos repos skip ${shellWord(lesson.id)} --reason "REASON"`)],
  ];
}

function graphRemedies(items, them) {
  const marked = (word) => items.filter((item) => item.marks.includes(word));
  const isDrifted = (node) => node.details.anchors?.some((anchor) => anchor.marks.length > 0);
  const drifted = items.filter((item) => hasMark(item, "drifted")), edges = items.filter(isLink);
  const accept = (item) => endsOf(item).filter(isDrifted).map((node) => `growmos drift --accept ${shellWord(node.id)}`);
  const describe = (node) => `growmos remember ${shellWord(node.name)} --type ${shellWord(node.type)} --desc "NEW TEXT"`;
  const profiled = items.filter((item) => profileMarks(item).length > 0);
  return [
    ["Have your agent read the source again", eachOf([...marked("stale"), ...marked("unverified")], () => "growmos next --scan")],
    [`Confirm ${them(drifted)} for today's code`, eachOf(drifted, accept)],
    ["Settle the description", eachOf(marked("disputed").filter((item) => !isLink(item)), describe)],
    ["Have your agent write the profile again", eachOf(profiled, (node) => `growmos summarize --entity ${shellWord(node.id)}`)],
    [`Remove ${them(edges, "edge")}`, eachOf(edges, (link) => `growmos unlink ${shellWord(link.id)}`)],
  ];
}

// Commands act on the working tree, so the past has none.
function remediesFor(items) {
  if (!isPresent()) return [];
  const here = items.filter((item) => exists(item) && item.change !== "removed");
  const them = (some, kind = "lesson") => (items.length === 1 ? "it" : counted(some.length, kind));
  const ofGraph = here.filter((item) => !isLesson(item) && isInDoubt(item));
  const remedies = [...lessonRemedies(here.filter(isLesson), them), ...graphRemedies(ofGraph, (some, kind = "item") => them(some, kind))];
  return remedies.filter(([, command]) => command);
}

function commandRow([label, command]) {
  const code = element("code", command.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd"));
  const copy = button("tool", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      fill(copy, "Copied");
    } catch { // The browser may refuse the clipboard.
      getSelection().selectAllChildren(code);
      fill(copy, "Selected");
    }
  }, "Copy");
  copy.addEventListener("blur", () => fill(copy, "Copy"));
  return element("div.command", element("small", oneLine(label)), code, withAttributes(copy, { title: `Copy: ${oneLine(label)}` }));
}

// A box with the reasons for which an item needs someone, and the commands that settle them.
function findingBox(item, reasons) {
  const paragraphs = reasons.map(([word, why]) => element("p", mark(word), oneLine(why, 1000)));
  return reasons.length > 0 && element("div.finding", paragraphs, remediesFor([item]).map(commandRow));
}

function graphFindings(item) {
  const words = isInDoubt(item) ? graph.attention.filter((word) => hasMark(item, word)) : [];
  return findingBox(item, words.map((word) => [item.marks.includes(word) ? word : `${word} profile`, GRAPH_DOUBTS[word]]));
}
