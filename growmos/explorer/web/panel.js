// The panel: an overview, what changed, or the card of an entity or an edge.

// Any value of a lesson's field, in words.
function worded(value) {
  if (Array.isArray(value)) return value.map(worded).join(", ") || "none";
  if (value === null || value === "") return "none";
  if (typeof value !== "object") return String(value);
  return Object.entries(value).map(([name, part]) => `${name}: ${worded(part)}`).join("; ");
}

const fieldRow = ([name, value]) => element("dl", element("dt", oneLine(name)), element("dd", worded(value)));
const placeRow = (path) => element("span.place", oneLine(path));
const anchorRow = (anchor) => element("span.place", `${oneLine(anchor.place)} `, marks(anchor.marks));
const quotation = (text, ...below) => element("figure", text && element("blockquote", text), below);
const rivalRow = (side) => quotation(side.text, element("small", [side.id, side.by].filter(Boolean).join(" · ")));

const cardTop = (item, kind) => element("div.kind", dot(shadeOf(item)), kind, button("muted", () => select(null), "Close"));

function heading(item, kind, title) {
  const asked = graph.named.get(place.item);
  return [
    cardTop(item, kind),
    element("h2", title),
    asked !== item && element("p.muted", "This is what stands for ", titleOf(asked), " at this commit."),
  ];
}

function changeSection({ how }) {
  return how && [
    how.by.length > 0 && element("p", `${typeName(how.kind)} by ${oneLine(how.by.join(", "))}.`),
    how.notes.map((note) => element("p", note)),
    section("Before", Object.entries(how.before), fieldRow),
  ];
}

function absentCard(item) {
  const there = graph.moments[lastMomentOf(item)];
  return [
    heading(item, kindOf(item), titleOf(item)),
    element("p", `It is not in the ${item.author ? "store" : "graph"} at this commit.`),
    element("div.actions", button("tool", () => select(item), `See it in ${oneLine(there.label, 20)}`)),
  ];
}

// A marked profile may say what is no longer so, and starts folded.
function profileCard(profile) {
  const text = [element("p", profile.summary), element("ul", profile.facts.map((fact) => element("li", fact)))];
  if (!profile.marks.length) return element("div.profile", text);
  const { unfolded } = reading, summary = element("summary", marks(profile.marks), "Read it all the same");
  const folded = Object.assign(element("details.profile", summary, text), { open: unfolded.get(profileCard) });
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    unfolded.set(profileCard, folded.toggleAttribute("open"));
    folded.scrollIntoView({ block: "nearest" }); // At the panel's foot it would open out of sight.
  });
  return folded;
}

function nodeCard(node) {
  const { aliases, profile, anchors, sources, against } = node.details;
  const inOrder = (a, b) => byText(a.predicate, b.predicate) || byText(otherEnd(a, node).name, otherEnd(b, node).name);
  const links = soundFirst(node.links.filter(exists).sort(inOrder)), unseen = unseenNeighbours(node).length;
  const lessons = graph.writings.filter((item) => exists(item) && !hasMark(item, "archived") && item.about.includes(node.id));
  const edgeRow = (link) => {
    const other = otherEnd(link, node), name = link.how?.ends[Number(link.source === node)] ?? other.name;
    return row(link, graph.comparing ? shadeOf(link) : colourOf(other), [oneLine(name), marksOf(link)], oneLine(link.predicate));
  };
  return [
    heading(node, `${kindOf(node)} · ${counted(links.length, "edge")}`, titleOf(node)),
    element("div.marks", marksOf(node)),
    node.description && element("p.description", node.description),
    aliases && element("p.aliases.muted", `Also called ${aliases.map((alias) => oneLine(alias)).join(", ")}`),
    changeSection(node),
    place.view && graphFindings(node),
    element("div.actions",
      (scene.focus !== node || place.view) && button("tool", () => focusOn(node), "Focus"),
      unseen > 0 && !place.view && button("tool", () => expand(node), `Expand (${number(unseen)} not drawn)`)),
    section("Disputed by", against, rivalRow),
    section("Edges in", links.filter((link) => link.source !== node), edgeRow),
    section("Edges out", links.filter((link) => link.source === node), edgeRow),
    section("Lessons", soundFirst(lessons), itemRow),
    section("Profile", profile && [profile], profileCard),
    !place.view && graphFindings(node),
    section("Anchors", anchors, anchorRow),
    section("Sources", sources, placeRow),
  ];
}

function linkCard(link) {
  return [
    heading(link, `Edge · ${link.id}`, titleOf(link)),
    element("div.marks", marksOf(link)),
    changeSection(link),
    graphFindings(link),
    section("Disputed by", link.against, rivalRow),
    section("Evidence", link.evidence, ([where, quote, author, date, doubts]) =>
      quotation(quote && `“${quote}”`, placeRow(where), element("small", `${oneLine(author)} · ${date} `), marks(doubts))),
    section("Between", [...new Set([link.source, link.target])], itemRow),
  ];
}

function comparisonCard() {
  const sections = CHANGES.map((change) =>
    section(change, graph.items.filter((item) => item.change === change), itemRow, { counts: true }));
  return [element("h2", "What changed"), sections.some(Boolean) ? sections : element("p", "Nothing differs.")];
}

function lessonCounts() {
  const rows = [
    [IN_DOUBT, "changed", "In doubt"],
    [BROKEN, "removed", "Broken by today's code"],
    [OUT_OF_REACH, "other", "Out of an agent's reach"],
    [WAIVED, "other", "Waived somewhere"],
    [IN_THE_BRIEF, "accent", "In every session's brief"],
    [WITH_TRIGGERS, "accent", "With triggers"],
  ];
  const known = isPresent() ? rows : rows.filter(([flag]) => flag === IN_DOUBT || flag === WITH_TRIGGERS);
  const count = liveLessons().length;
  return count > 0 && section(`Of ${counted(count, "lesson")}`, known, ([flag, shade, title]) =>
    button("row", () => showFlagged(flag), dot(shade), element("span.name", title), element("small", number(lessonsFlagged(flag).length))));
}

function overviewCard() {
  const hubs = graph.nodes.filter(exists).slice(0, 100).sort((a, b) => degree(b) - degree(a)).slice(0, 12);
  const keys = [["/", "Search"], ["← ↑ ↓ →", "Move between entities"], ["Enter", "Expand or focus"], ["Esc", "Go back"]];
  const onGraph = !place.view && hubs.length > 0;
  return [
    element("h2", "Overview"),
    place.view && [element("p", "Pick a row for all that is known of it."), lessonCounts()],
    onGraph && [
      element("p", "Click an entity for what is known of it, or an edge for the words behind it."),
      element("p.muted", "Size shows the number of edges. A dashed edge has a mark, such as stale or ended."),
      section("Hubs", hubs, (node) => row(node, colourOf(node), oneLine(node.name), counted(degree(node), "edge"))),
    ],
    section("Keys", onGraph ? keys : [keys[0], ["↑ ↓", "Move between rows"], ["Enter", "Open a card"], keys.at(-1)], ([key, effect]) => element("p.key.muted", effect, element("kbd", key))),
  ];
}

const CARDS = { entity: nodeCard, edge: linkCard, lesson: lessonCard, note: noteCard };

function showPanel() {
  const panel = byId("panel"), item = scene.selected;
  const card = !item ? (graph.comparing ? comparisonCard : overviewCard) : exists(item) ? CARDS[item.kind] : absentCard;
  const hadFocus = panel.contains(document.activeElement), closed = panel.dataset.item;
  panel.dataset.item = item?.id ?? "";
  panel.classList.toggle("open", Boolean(item));
  showIn(panel, place.item ?? "", () => card(item));
  if (hadFocus && closed && !item && place.view) focusIn(byId("list"), closed);
}
