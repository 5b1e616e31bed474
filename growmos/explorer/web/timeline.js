// The slider over commits, and the plots of health beside it.

const METRICS = { nodes: ["entity", "entities"], edges: ["edge"], components: ["piece"], isolated: ["isolated", "isolated"] };
const REPLAY_STEP_MS = 900;

function shape(tag, attributes, ...children) {
  return fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

function plot(values) {
  const series = values.length > 1 ? values : [values[0], values[0]];
  // The scale spans at least a tenth of the value: a small change shows, and looks small.
  const top = Math.max(1, ...values), bottom = Math.min(...values, 0.9 * top);
  const points = series.map((value, i) => [(104 * i) / (series.length - 1), 25 - (20 * (value - bottom)) / (top - bottom)]);
  const [cx, cy] = values.length > 1 ? points[graph.moment] : points[1];
  return shape("svg", { viewBox: "0 0 104 30", role: "img", "aria-label": values.join(", ") },
    shape("polygon", { points: `0,28 ${points.join(" ")} 104,28` }),
    shape("polyline", { points: points.join(" ") }),
    shape("circle", { cx, cy, r: 3 }));
}

function reach() {
  const { comparing, commits_shown: shown, commits_in_all: all } = graph;
  if (comparing) return "Green was added, red and dashed was removed, and amber changed.";
  if (!all) return "No commits to replay here.";
  if (shown < all) return `The last ${shown} of ${number(all)} commits that changed the memory. For earlier ones: growmos view --at REF`;
  return `${counted(all, "commit")} changed the memory.`;
}

function showTimeline() {
  const { label, date, subject, health } = graph.moments[graph.moment];
  const title = graph.comparing ? graph.moments.map((moment) => moment.label).join(" → ") : subject || label;
  fill(byId("moment"), element("b", oneLine(title)), element("span.muted", subject ? `${label} · ${date}` : date),
    mayLackMarks() && withAttributes(mark("not checked against the code"), { title: UNCHECKED }));
  withAttributes(byId("slider"), { "aria-valuetext": `${title}, ${date}` }).value = graph.moment;
  fill(byId("health"), Object.entries(METRICS).map(([key, names]) => element("div.metric",
    element("b", number(health[key])), element("small", noun(health[key], ...names)),
    plot(graph.moments.map((moment) => moment.health[key])))));
}

function listenToTimeline() {
  const slider = byId("slider"), play = byId("play"), last = graph.moments.length - 1;
  let timer = null;
  const goTo = (moment) => go({ at: graph.moments[moment].label }, { run: "slider" });
  const stop = () => { clearInterval(timer); timer = null; fill(play, "Replay"); };
  slider.max = last;
  slider.disabled = play.disabled = last === 0;
  slider.hidden = play.hidden = graph.comparing;
  fill(byId("reach"), reach());
  byId("health").hidden = byId("counts").hidden = graph.nodes.length === 0;
  addEventListener("popstate", stop);
  slider.addEventListener("input", () => { stop(); goTo(slider.valueAsNumber); });
  play.addEventListener("click", () => {
    if (timer) return stop();
    fill(play, "Pause");
    if (graph.moment === last) goTo(0);
    timer = setInterval(() => {
      goTo(Math.min(last, graph.moment + 1));
      if (graph.moment === last) stop();
    }, REPLAY_STEP_MS);
  });
}
