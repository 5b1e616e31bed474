// The panel beside the canvas: an overview, an entity, or an edge with its evidence.

const ROWS_PER_STEP = 30;
const CHANGES = ["added", "removed", "changed"];

const marks = (words) => words.filter(Boolean).map((word) =>
  element(CHANGES.includes(word) ? `span.mark.${word}` : "span.mark", word));

// A heading and rows, of which a long list builds only those that were asked for.
function section(title, items = [], row) {
  const from = (start) => {
    const end = start + ROWS_PER_STEP;
    const more = button("row.muted", () => {
      const rows = from(end);
      more.replaceWith(...rows);
      rows[0].focus();
    }, `${number(items.length - end)} more…`);
    return [...items.slice(start, end).map(row), ...(end < items.length ? [more] : [])];
  };
  return items.length > 0 && element("section", element("h3", title), from(0));
}

function row(item, shade, name, aside) {
  return button("row", () => select(item), dot(shade), element("span.name", name), element("small", aside));
}

const nodeRow = (node) => row(node, colourOf(node), oneLine(node.name), typeName(node.type));

function linkRow(link) {
  const words = [oneLine(link.source.name), element("span.muted", ` ${oneLine(link.predicate)} `), oneLine(link.target.name)];
  return row(link, link.change, words);
}

function heading(item, kind, title) {
  const close = withAttributes(button("muted", () => select(null), "Close"), { "aria-keyshortcuts": "Escape" });
  const flags = marks([item.change, !exists(item) && "not in the graph at this commit", ...(item.marks ?? [])]);
  return [element("div.kind", kind, close), element("h2", title), flags, item.note && element("p", item.note)];
}

function nodeCard(node) {
  const { aliases, profiles, records, anchors, sources } = node.details;
  const links = node.links.filter(exists), unseen = unseenNeighbours(node).length;
  const edgeRow = (link) => {
    const other = otherEnd(link, node);
    return row(link, graph.comparing ? link.change || "other" : colourOf(other), oneLine(other.name), oneLine(link.predicate));
  };
  return [
    heading(node, [dot(colourOf(node)), `${typeName(node.type)} · ${counted(links.length, "edge")}`], oneLine(node.name)),
    node.description && element("p", node.description),
    aliases && element("p.muted", `Also called ${aliases.map((alias) => oneLine(alias)).join(", ")}`),
    element("div.actions",
      scene.focus !== node && button("tool", () => focusOn(node), "Focus"),
      unseen > 0 && button("tool", () => expand(node), `Expand (${number(unseen)} not drawn)`)),
    section("Profile", profiles, (profile) => element("div", marks(profile.marks), element("p", profile.summary),
      element("ul", profile.facts.map((fact) => element("li", fact))))),
    section("Records", records, (record) => element("figure", element("blockquote", record.summary),
      element("small", `${record.type} · ${record.id} `), marks(record.marks))),
    section("Anchors", anchors, (anchor) => element("span.place", `${anchor.place} `, marks(anchor.marks))),
    section("Edges out", links.filter((link) => link.source === node), edgeRow),
    section("Edges in", links.filter((link) => link.source !== node), edgeRow),
    section("Sources", sources, (ref) => element("span.place", ref)),
  ];
}

function linkCard(link) {
  const title = [oneLine(link.source.name), element("em", ` ${oneLine(link.predicate)} `), oneLine(link.target.name)];
  return [
    heading(link, `Edge · ${link.id}`, title),
    section("Evidence", link.evidence, ([ref, line, quote, author, date, doubts]) => element("figure",
      quote && element("blockquote", `“${quote}”`),
      element("span.place", line ? `${ref}:${line}` : ref),
      element("small", `${author} · ${date} `), marks(doubts))),
    section("Between", [link.source, link.target], nodeRow),
  ];
}

function comparisonCard() {
  const sections = CHANGES.map((change) => {
    const items = [...graph.nodes, ...graph.links].filter((item) => item.change === change);
    return section(`${change} · ${number(items.length)}`, items, (item) => (isLink(item) ? linkRow : nodeRow)(item));
  });
  return [element("h2", "What changed"), sections.some(Boolean) ? sections : element("p", "No entity or edge differs.")];
}

function overviewCard() {
  const hubs = graph.nodes.filter(exists).slice(0, 100).sort((a, b) => degree(b) - degree(a)).slice(0, 12);
  const keys = [["/", "Search"], ["← ↑ ↓ →", "Move between entities"], ["Enter", "Expand or focus"], ["Esc", "Go back"]];
  return [
    element("h2", "Overview"),
    element("p", "Click an entity for what is known of it, or an edge for the words behind it."),
    element("p.muted", "Size shows the number of edges. A dashed edge is stale, ended or superseded."),
    section("Hubs", hubs, (node) => row(node, colourOf(node), oneLine(node.name), counted(degree(node), "edge"))),
    section("Keys", keys, ([key, effect]) => element("p.key.muted", effect, element("kbd", key))),
  ];
}

function showPanel() {
  const panel = byId("panel"), item = scene.selected, hadFocus = panel.contains(document.activeElement);
  fill(panel, item ? (isLink(item) ? linkCard : nodeCard)(item) : graph.comparing ? comparisonCard() : overviewCard());
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
}
