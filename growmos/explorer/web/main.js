// The controls around the canvas, and the start.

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

function showScope() {
  const { focus, hops, cast, nodes } = scene, { health } = graph.moments[scene.moment];
  const scope = byId("scope"), hadFocus = scope.contains(document.activeElement);
  const partial = cast.size < graph.nodes.length, drawn = counted(nodes.length, "entity", "entities");
  const moreHubs = () => { scene.hubs += HUBS_PER_STEP; recast(); };
  fill(byId("counts"), `${counted(health.nodes, "entity", "entities")} · ${counted(health.edges, "edge")}`);
  fill(scope, focus ? [
    element("small", `Showing ${drawn} within ${counted(hops, "hop")} of ${oneLine(focus.name, 40)}`),
    hops < 3 && button("tool", () => focusOn(focus, hops + 1), "Wider"),
    button("tool", () => focusOn(null), "Leave focus"),
  ] : partial && [
    element("small", `Showing ${drawn} around the ${graph.comparing ? "changes" : "hubs"}. Search or expand for the rest.`),
    cast.size < MOST_NODES && button("tool", moreHubs, "Show more"),
  ]);
  if (hadFocus) (scope.querySelector("button") ?? canvas).focus();
  const advice = graph.nodes.length ? "Nothing to show with these types, at this commit." : "The graph is empty. Start with: growmos next";
  fill(byId("empty"), advice).hidden = nodes.length > 0;
}

function listenToTheme() {
  const { dataset } = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const use = (dark) => { dataset.theme = dark ? "dark" : "light"; repaint(); };
  system.addEventListener("change", () => use(system.matches));
  byId("theme").addEventListener("click", () => use(dataset.theme === "light"));
  use(system.matches);
}

function start() {
  document.title = `${graph.title} · growmos`;
  fill(byId("title"), oneLine(graph.title));
  fill(byId("types"), [...chips.values()]);
  for (const listen of [listenToTheme, listenToPointer, listenToKeys, listenToSearch, listenToTimeline]) listen();
  scene.onChange = () => {
    for (const show of [showTypes, showScope, showTimeline, showPanel, repaint]) show();
  };
  showTypes(); // These two take their room before the canvas is measured.
  showTimeline();
  measureCanvas();
  focusOn(graph.named.get(graph.focus) ?? null);
  new ResizeObserver(() => {
    measureCanvas();
    fitCamera();
    paint();
    document.body.dataset.ready = "";
  }).observe(canvas);
}

start();
