// Where the reader is. The address holds it, and each move is a step in the browser's history.

const MOST_HOPS = 3;
const VIEWS = ["lessons", "attention", "search"]; // and with none, the graph
const PHONE = matchMedia("(max-width: 640px)"); // as in style.css

let place = {}; // at, view, item, focus, hops, and the filters

const momentName = ({ label, subject }) => (subject ? `${label} (${oneLine(subject, 40)})` : `the ${oneLine(label, 40)}`);

// The latest state goes unnamed, so that a reload after the next `view` shows the new one.
function addressOf({ at, view, ...rest }) {
  const parts = { ...rest, view: view || "graph", at: at !== graph.moments.at(-1).label && at };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value).sort())}`;
}

function arrive(wanted, notice) {
  const last = graph.moments.length - 1;
  const moment = graph.comparing ? last : graph.moments.findIndex(({ label }) => label === wanted.at);
  turnTo(moment < 0 ? last : moment);
  const [item, focus] = [wanted.item, wanted.focus].map((id) => graph.named.get(id));
  if (wanted.item && !item) notice = `This page has no ${oneLine(wanted.item, 60)}.`;
  if (wanted.at && moment < 0) notice = `This page has no commit ${oneLine(wanted.at, 40)}, so it shows the latest state.`;
  const view = VIEWS.find((each) => each === wanted.view), centre = focus?.kind === "entity" ? focus : null;
  place = { ...wanted, at: graph.moments[graph.moment].label, view, item: item?.id, focus: centre?.id };
  fill(byId("notice"), notice).hidden = !notice;
  const hops = clamp(parseInt(wanted.hops, 10) || 1, 1, MOST_HOPS);
  stage(counterpart(item) ?? item ?? null, counterpart(centre) ?? centre, hops);
}

// Moves of one `run`, such as those of the slider, make a single step.
function go(changes, { run, notice, replace } = {}) {
  if (changes.view && PHONE.matches) changes = { item: null, ...changes }; // A card would cover the list.
  const wanted = { ...place, ...changes }, address = addressOf(wanted), { depth = 0, run: running } = history.state ?? {};
  if (replace || (run && run === running)) history.replaceState({ depth, run }, "", address);
  else if (address !== addressOf(place)) history.pushState({ depth: depth + 1, run }, "", address);
  arrive(wanted, notice);
}

// With no step behind it, as after following a link, it closes one thing and never leaves the page.
function goBack() {
  if (history.state?.depth) history.back();
  else if (place.item) go({ item: null }, { replace: true });
  else go(place.view ? { ...NO_FILTERS, view: null } : { focus: null, hops: null }, { replace: true });
}

function select(item, run) {
  if (!item || exists(item)) return go({ item: item?.id }, { run });
  const [here, there] = [graph.moment, lastMomentOf(item)].map((moment) => graph.moments[moment]);
  const notice = `That is not in ${momentName(here)}. Moved to ${momentName(there)}, the last to have it.`;
  go({ item: item.id, at: there.label }, { notice });
}

function focusOn(node, hops = 1) {
  go({ ...NO_FILTERS, focus: node?.id, hops: hops > 1 && hops, item: node?.id, view: null });
}

function noticeOnOpening({ at }) {
  const moment = graph.moments.slice(0, -1).find(({ label }) => label === at);
  if (!moment || graph.comparing) return graph.notice;
  return `This is ${momentName(moment)}. The slider's end has the latest state.`;
}

function listenToAddress() {
  const hasOnlyWritings = !graph.nodes.some(exists) && graph.writings.length > 0;
  const start = { item: graph.focus, focus: graph.focus, view: hasOnlyWritings && "lessons" };
  const wanted = () => (location.hash ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : start);
  addEventListener("popstate", () => arrive(wanted()));
  arrive(wanted(), noticeOnOpening(wanted()));
}
