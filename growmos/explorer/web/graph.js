// The data of content.py, joined into items that point at each other and read as they did at one moment.

const TYPE_COLOURS = 10;

const READERS = {
  entity: ([, , marks, name, type, description, details]) => ({ marks, name, type, description, details, words: null }),
  edge: ([, , marks, from, predicate, to, caveats, evidence, against]) => (
    { marks, from, predicate, to, caveats, evidence, against, words: null }),
  lesson: ([, , marks, type, text, author, date, files, domain, tier, about, repo, correction, details]) => (
    { marks, type, text, author, date, files, domain, tier, about, repo, correction, details, words: null }),
  note: ([, , marks, type, text, author, date, files]) => (
    { marks, type, text, author, date, files, about: [], details: {}, words: null }),
};

const graph = (() => {
  const { rows, changes, effects, stands_for: standsFor, ...content } = JSON.parse(byId("content").textContent);
  const last = content.moments.length - 1, upTo = (moment) => 2 ** (moment + 1) - 1;
  const named = new Map(), versions = new Map(), kinds = { entity: [], edge: [], lesson: [], note: [] };

  // Bit n of `moments` is set if the item is there at moment n.
  function add(row, moment) {
    const [kind, id] = row, item = READERS[kind](row);
    Object.assign(item, { kind, id, row, moments: upTo(moment), change: "" });
    named.set(id, item);
    kinds[kind].push(item);
  }
  for (const row of rows) add(row, last);
  for (let moment = last; moment >= 0; moment--) {
    const { step } = content.moments[moment];
    content.moments[moment].health = step.health;
    for (const id of step.absent) named.get(id).moments &= ~upTo(moment);
    for (const row of step.rows) {
      const item = named.get(row[1]);
      if (!item) add(row, moment);
      else {
        item.moments |= upTo(moment);
        versions.set(item, [{ until: moment, row }, ...(versions.get(item) ?? [{ until: last, row: item.row }])]);
      }
    }
  }
  for (const [id, how] of Object.entries(changes ?? {})) Object.assign(named.get(id) ?? {}, { change: how.kind, how });

  const { entity: nodes, edge: links } = kinds;
  for (const node of nodes) node.links = [];
  for (const link of links) {
    link.source = named.get(link.from);
    link.target = named.get(link.to);
    link.source.links.push(link);
    if (link.target !== link.source) link.target.links.push(link);
  }
  nodes.sort(byDegree);

  const sizes = new Map();
  for (const node of nodes) sizes.set(node.type, (sizes.get(node.type) ?? 0) + 1 + node.links.length);
  const types = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));
  const colours = new Map(types.map((type, rank) => [type, rank < TYPE_COLOURS ? `type-${rank}` : "other"]));
  const writings = [...kinds.lesson, ...kinds.note], items = [...nodes, ...writings, ...links];
  return {
    ...content, comparing: changes !== null, moment: last, items, nodes, links, writings, named, versions, colours,
    effects: effects && new Map(Object.entries(effects)),
    standsFor: new Map(Object.entries(standsFor).map(([path, others]) => [path, new Set(others)])),
  };
})();

function byDegree(a, b) {
  return b.links.length - a.links.length;
}

const isLink = (item) => item.kind === "edge";
const exists = (item) => (item.moments >> graph.moment & 1) === 1;
const lastMomentOf = (item) => 31 - Math.clz32(item.moments);
const otherEnd = (link, node) => (link.source === node ? link.target : link.source);
const neighbours = (node, links = node.links) => [...new Set(links.map((link) => otherEnd(link, node)))].sort(byDegree);
const colourOf = (node) => (graph.comparing ? node.change || "other" : graph.colours.get(node.type) ?? "other");
const typeName = (type) => oneLine(type.charAt(0).toUpperCase() + type.slice(1).toLowerCase().replaceAll("_", " "), 30);

function turnTo(moment) {
  if (moment === graph.moment) return;
  Object.assign(graph, { moment, holders: null });
  for (const [item, versions] of graph.versions) {
    Object.assign(item, READERS[item.kind](versions.find(({ until }) => until >= moment).row));
  }
}

// What stands for an item at this moment, through renames, merges and splits. Undefined if nothing does.
function counterpart(item) {
  if (!item || exists(item)) return item;
  if (isLink(item)) {
    const source = counterpart(item.source), target = counterpart(item.target);
    return source?.links.find((link) =>
      exists(link) && link.source === source && link.target === target && link.predicate === item.predicate);
  }
  if (item.kind !== "entity") return undefined;
  const idsOf = (node) => [node.id, ...(node.details.ids ?? [])];
  graph.holders ??= new Map(graph.nodes.filter(exists).flatMap((node) => idsOf(node).map((id) => [id, node])));
  return idsOf(item).map((id) => graph.holders.get(id)).find(Boolean);
}
