// The controls around the canvas, and the start.

const THEME_KEY = "growmos theme";

const chips = new Map([...graph.colours.keys()].map((type) => [type, button("chip", () => {
  if (!scene.hiddenTypes.delete(type)) scene.hiddenTypes.add(type);
  refresh();
})]));

function showTypes() {
  const counts = new Map();
  for (const node of graph.nodes) if (exists(node)) counts.set(node.type, (counts.get(node.type) ?? 0) + 1);
  for (const [type, chip] of chips) {
    fill(chip, !graph.comparing && dot(graph.colours.get(type)), typeName(type), element("small", number(counts.get(type) ?? 0)));
    withAttributes(chip, { "aria-pressed": !scene.hiddenTypes.has(type) });
  }
}

function focusScope() {
  const { focus, hops, nodes } = scene;
  const within = new Set(neighbourhood(neighboursNow, Infinity).filter(exists));
  const drawn = nodes.filter((node) => within.has(node)).length;
  const share = `${drawn < within.size ? `${number(drawn)} of ` : ""}${counted(within.size, "entity", "entities")}`;
  return [
    element("small", `Showing ${share} within ${counted(hops, "hop")} of ${oneLine(focus.name, 40)}`),
    hops < MOST_HOPS && button("tool", () => focusOn(focus, hops + 1), "Wider"),
    button("tool", () => focusOn(null), "Leave focus"),
  ];
}

function hubScope() {
  const share = `${number(scene.nodes.length)} of ${counted(graph.nodes.filter(exists).length, "entity", "entities")}`;
  const moreHubs = () => { scene.hubs += HUBS_PER_STEP; recast(); refresh(); };
  return [
    element("small", `Showing ${share}, around the ${graph.comparing ? "changes" : "hubs"}. Search or expand for the rest.`),
    scene.cast.size < MOST_NODES && button("tool", moreHubs, "Show more"),
  ];
}

function adviceWhenEmpty() {
  const unread = graph.unread_documents, written = graph.writings.filter(isLive);
  if (graph.notice) return graph.notice;
  if (scene.focus && !exists(scene.focus)) return `${oneLine(scene.focus.name, 40)} is not in the graph at this commit.`;
  if (graph.nodes.some(exists)) return "All that is here is hidden. Click a type above to show it.";
  if (!isLatest()) return "The graph had no entities at this commit.";
  return [
    written.length ? `The graph has no entities. Under Lessons: ${tally(written)}. ` : "The graph is empty. ",
    unread ? `${counted(unread, "document is", "documents are")} waiting to be read: growmos next`
      : ["State a fact with: growmos link A PREDICATE B", !written.length && ", or a lesson with: growmos record DOMAIN TEXT"],
  ];
}

function showScope() {
  const { health } = graph.moments[graph.moment], scope = byId("scope"), hadFocus = scope.contains(document.activeElement);
  fill(byId("counts"), `${counted(health.nodes, "entity", "entities")} · ${counted(health.edges, "edge")}`);
  fill(scope, scene.focus ? focusScope() : scene.cast.size < graph.nodes.length && hubScope());
  if (hadFocus) (scope.querySelector("button") ?? canvas).focus();
  fill(byId("empty"), !scene.nodes.length && adviceWhenEmpty()).hidden = scene.nodes.length > 0;
}

// A browser may forbid a file to store anything. The choice then lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function listenToTheme() {
  const { dataset } = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const show = () => {
    dataset.theme = chosen ?? (system.matches ? "dark" : "light");
    repaint();
  };
  system.addEventListener("change", show);
  byId("theme").addEventListener("click", () => {
    chosen = dataset.theme === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, chosen));
    show();
  });
  show();
}

function start() {
  document.title = `${graph.title} · growmos`;
  document.body.classList.toggle("comparing", graph.comparing);
  fill(byId("views"), [...tabs.values()]);
  fill(byId("title"), oneLine(graph.title));
  fill(byId("types"), [...chips.values()]);
  for (const listen of [listenToTheme, listenToPointer, listenToKeys, listenToSearch, listenToLists, listenToTimeline]) listen();
  scene.onChange = () => {
    for (const show of [showTypes, showScope, showTimeline, showViews, showPanel, repaint]) show();
  };
  for (const show of [showTypes, showTimeline, showViews]) show(); // They take their room before the canvas is measured.
  measureCanvas();
  listenToAddress();
  new ResizeObserver(() => {
    measureCanvas();
    if ("ready" in document.body.dataset) keepSelectionInView();
    else fitCamera();
    paint();
    document.body.dataset.ready = "";
  }).observe(canvas);
}

start();
