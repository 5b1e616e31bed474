// The cards of a lesson and of a journal note.

const WAYS = {
  brief: ["At the start", "It is in the brief of every session."],
  file: ["By file", "When a file of its own is read or edited, as far as there is room."],
  entity: ["By name", "When a prompt names what it is about."],
  when: ["By trigger", "When an agent writes a line that matches."],
  forbid: ["As a check", "An edit that adds a forbidden line is denied, and review fails."],
  forbid_command: ["As a guard", "A forbidden shell command is denied."],
};
const TRIGGER_NAMES = { when: "Shown when", forbid: "Forbids", forbid_command: "Forbids the command", scope: "In the files" };
const OUT_OF_REACH_REASON = "It is not in the brief, and no entity or trigger brings it. Any file that it names is gone, or has better "
  + "lessons. Only a prompt or code that is much like it would bring it.";

const knownItems = (ids = []) => [ids].flat().map((id) => graph.named.get(id)).filter((item) => item && exists(item));
const fileRow = (path) => button("row", () => go({ ...NO_FILTERS, view: "lessons", path }), placeRow(path));

function outcomeRow({ status, at, ...rest }) {
  const told = Object.entries(rest).filter(([, value]) => value !== null && value !== "");
  return element("figure", element("b", worded(status)), element("small", ` ${at?.slice(0, 10) ?? "undated"}`), told.map(fieldRow));
}

function revisionRow({ action, by, date, fields, reason, was }) {
  const what = action === "changed" ? `Changed ${fields.join(", ")}` : typeName(action);
  return element("div.revision",
    element("b", oneLine(what)), element("small", ` ${oneLine(by)} · ${date}`),
    reason && element("p", oneLine(reason, 1000)),
    was && element("p.muted", "It said: ", element("q", was)));
}

function triggerRow([name, patterns]) {
  return element("dl", element("dt", TRIGGER_NAMES[name]), patterns.map((pattern) => element("dd", element("code", oneLine(pattern, 1000)))));
}

function reasonsFor(lesson) {
  const reasons = (lesson.details.doubts ?? []).map((doubt) => [doubt.mark, doubt.why]);
  if (flagsOf(lesson).includes(OUT_OF_REACH)) reasons.push([OUT_OF_REACH, OUT_OF_REACH_REASON]);
  for (const status of ["draft", "deprecated"]) {
    if (hasMark(lesson, status)) reasons.push([status, "No agent is given it."]);
  }
  return reasons;
}

function reachSection(lesson) {
  if (!isPresent()) return null;
  const effect = effectOf(lesson), heading = "How it reaches an agent";
  if (!effect) {
    const why = lesson.repo ? `It holds in ${oneLine(lesson.repo)}, and not here.` : "It is not in force, so no agent is given it.";
    return section(heading, [why], (text) => element("p", text));
  }
  const ways = effect.ways.map((way) => {
    const isMuted = way.startsWith("forbid") && hasMark(lesson, "disputed");
    return isMuted ? [WAYS[way][0], "Not while it is disputed: until then it forbids nothing."] : WAYS[way];
  });
  return section(heading, [...ways, ["By likeness", "When a prompt is close to it in words and meaning."]], fieldRow);
}

function linesSection(title, { count, first }, ...below) {
  const lineRow = ({ place, text, waiver }) => element("div.line", placeRow(place), element("code", text), waiver && element("small", waiver));
  const rest = count > first.length && element("p.muted", `And ${number(count - first.length)} more.`);
  return element("section", element("h3", `${title} · ${number(count)}`), paged(title, first, lineRow, 5), rest, below);
}

function codeSections(lesson) {
  const { broken, waived, files_unread: unread } = effectOf(lesson) ?? {};
  if (!broken) return null;
  const waiver = ["To allow one, end it with this comment", graph.waiver_form.replace("ID", () => lesson.id)];
  return [
    linesSection("Lines that break it today", broken,
      unread && element("p.muted", `${counted(unread, "file")} in its scope ${noun(unread, "was", "were")} too large or too many to search.`),
      broken.count > 0 && [element("p.muted", "Review fails only on the lines that a change adds."), commandRow(waiver)]),
    waived.count > 0 && linesSection("Waivers", waived),
  ];
}

function evidenceSection({ details: { evidence } }) {
  const isTable = typeof evidence === "object" && !Array.isArray(evidence);
  return evidence && section("Evidence", isTable ? Object.entries(evidence) : [["source", evidence]], fieldRow);
}

function authorsOf(lesson) {
  const edit = lastRewording(lesson), recorded = `Recorded by ${oneLine(lesson.author)}, ${lesson.date}`;
  return edit ? `Reworded by ${oneLine(edit.by)}, ${edit.date}. ${recorded}` : recorded;
}

function lessonCard(lesson) {
  const { fields = {}, triggers = {}, history = [], outcomes, anchors, against, superseded_by: successors } = lesson.details;
  const { supersedes, relates_to: related, ...otherFields } = fields, reasons = reasonsFor(lesson);
  const missing = (ids) => [ids ?? []].flat().filter((id) => !knownItems(id).length);
  for (const [name, ids] of Object.entries({ supersedes, relates_to: related })) {
    if (missing(ids).length) otherFields[name] = missing(ids);
  }
  return [
    cardTop(lesson, oneLine([kindOf(lesson), lesson.domain, lesson.tier].join(" · "))),
    element("blockquote.lesson", lesson.text),
    element("p.muted.authors", authorsOf(lesson)),
    element("div.marks", element("code", oneLine(lesson.id)), marksOf(lesson)),
    changeSection(lesson),
    mayLackMarks() && lesson.files.length > 0 && element("p.unchecked", UNCHECKED),
    findingBox(lesson, reasons),
    lesson.repo && element("p.muted", `It is confirmed, corrected or retired in the repository ${oneLine(lesson.repo)}.`),
    section("Disputed by", against, rivalRow),
    section("Disagrees with", knownItems(effectOf(lesson)?.disagrees_with), itemRow),
    section("Superseded by", knownItems(successors), itemRow),
    section("Triggers", Object.entries(triggers), triggerRow),
    codeSections(lesson),
    reachSection(lesson),
    section("Files", lesson.files, fileRow),
    section("Anchors", anchors, anchorRow),
    section("About", knownItems(lesson.about), itemRow),
    evidenceSection(lesson),
    section("History", history.toReversed(), revisionRow),
    section("Outcomes", outcomes, outcomeRow),
    section("Supersedes", knownItems(supersedes), itemRow),
    section("Related", knownItems(related), itemRow),
    section("Fields", Object.entries(otherFields), fieldRow),
    section("Commands", reasons.length ? [] : remediesFor([lesson]), commandRow),
  ];
}

function noteCard(note) {
  return [
    cardTop(note, `Journal · ${kindOf(note)}`),
    element("blockquote.lesson", note.text),
    element("p.muted", byline(note)),
    element("div.marks", marksOf(note)),
    changeSection(note),
    section("Files", note.files, fileRow),
  ];
}
