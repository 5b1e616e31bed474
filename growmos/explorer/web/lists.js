// The views that stand in for the picture: lessons and notes, what needs attention, and all of a search's matches.

const tabs = new Map([[undefined, "Graph"], ["lessons", "Lessons"], ["attention", "Attention"]].map(([view, name]) =>
  [view, button("tab", () => go({ ...NO_FILTERS, view }), name, element("small"))]));
const picked = new Set(); // the items whose boxes are ticked
let pathInTree; // the last one for which the tree was opened

const liveLessons = () => graph.writings.filter((item) => isLesson(item) && isLive(item));
const lessonsFlagged = (flag) => liveLessons().filter((lesson) => flagsOf(lesson).includes(flag));
const showFlagged = (flag) => go({ ...NO_FILTERS, view: "lessons", mark: flag });

function tickBox(items, label) {
  const box = Object.assign(element("input"), { type: "checkbox", checked: items.every((item) => picked.has(item)) });
  box.addEventListener("change", () => {
    for (const item of items) picked[box.checked ? "add" : "delete"](item);
    showViews();
  });
  return withAttributes(box, { "aria-label": label, "data-key": `pick ${items.length > 1 ? "all" : items[0].id}` });
}

const canBePicked = (item) => isPresent() && (isLesson(item) || isInDoubt(item));
const listRow = (item) => element("div.entry", canBePicked(item) && tickBox([item], `Select ${oneLine(item.id)}`), itemRow(item));
const listSection = (title, items) => section(title, items, listRow, { counts: true });

function listTop(title, items, summary) {
  const pickable = items.filter(canBePicked), all = `Select all ${number(pickable.length)}`;
  return [
    element("div.top", element("h2", title), pickable.length > 1 && element("label.muted", tickBox(pickable, all), all)),
    element("p.muted", summary),
    mayLackMarks() && element("p.unchecked", UNCHECKED),
  ];
}

function adviceWithoutLessons() {
  if (graph.writings.some(isLive)) return "Nothing passes these filters.";
  if (graph.notice) return graph.notice;
  return isLatest() ? "None yet. Write one with: growmos record DOMAIN TEXT" : "None at this commit.";
}

// Each view gives the items that its filters choose from, and its list.
function lessonsView() {
  const day = (item) => (item.date === "undated" ? "" : item.date);
  const inOrder = (a, b) => Boolean(b.change) - Boolean(a.change) || byText(day(b), day(a));
  const list = () => {
    const chosen = filtered(graph.writings).sort(inOrder), doubted = chosen.filter(isInDoubt).length;
    const summary = chosen.length ? [tally(chosen), doubted > 0 && `, ${number(doubted)} in doubt`] : adviceWithoutLessons();
    return [
      listTop(place.path ? oneLine(place.path) : "Lessons and notes", chosen, summary),
      listSection("Lessons", chosen.filter(isLesson)),
      listSection("Notes", chosen.filter((item) => !isLesson(item))),
    ];
  };
  return [graph.writings, list];
}

// These cast no doubt on what a lesson says, so they are not counted with the marks.
function otherWork() {
  const link = (flag, words) => {
    const count = lessonsFlagged(flag).length;
    return count > 0 && button("tool", () => showFlagged(flag), `${counted(count, "lesson")} ${words}`);
  };
  return element("div.actions", link(BROKEN, "that the code breaks"), link(OUT_OF_REACH, "that nothing would bring"));
}

function attentionView() {
  const doubted = graph.items.filter(isInDoubt), firstMark = (item) => graph.attention.find((word) => hasMark(item, word));
  const list = () => {
    const chosen = filtered(doubted);
    let summary = "Each is listed once, under its most pressing mark. Open one for the cause, or tick several for their commands.";
    if (!chosen.length) summary = "Nothing passes these filters.";
    if (!doubted.length) summary = `Nothing is marked ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(graph.attention)}.`;
    return [
      listTop(place.path ? `Needs attention in ${oneLine(place.path)}` : "Needs attention", chosen, summary),
      otherWork(),
      graph.attention.map((word) => listSection(word, chosen.filter((item) => firstMark(item) === word))),
    ];
  };
  return [doubted, list];
}

function searchView() {
  const query = place.query ?? "";
  const list = () => {
    const found = matching(query), here = found.filter(exists);
    return [
      listTop(`${counted(found.length, "match", "matches")} for “${oneLine(query, 60)}”`, here),
      listSection("At this commit", here),
      section("At other commits", found.filter((item) => !exists(item)), (item) => row(item, "other", titleOf(item), kindOf(item)), { counts: true }),
    ];
  };
  return [[], list];
}

function selectionTray() {
  const items = [...picked].filter((item) => exists(item) && canBePicked(item));
  const clear = () => { picked.clear(); showViews(); byId("list").focus(); };
  return items.length > 0 && [
    element("div.top", element("b", `${number(items.length)} selected`), button("tool.plain", clear, "Clear")),
    element("div.commands", remediesFor(items).map(commandRow)),
  ];
}

function showViews() {
  const counts = { lessons: liveLessons().length, attention: graph.items.filter(isInDoubt).length };
  for (const [view, tab] of tabs) {
    fill(withAttributes(tab, { "aria-current": view === place.view }).lastChild, view && number(counts[view]));
  }
  byId("picture").inert = Boolean(place.view);
  byId("listing").hidden = !place.view;
  document.body.classList.toggle("listing", Boolean(place.view));
  if (!place.view) return;
  if (place.path !== pathInTree) for (const step of stepsTo(place.path ?? "")) openFolders.add(step);
  pathInTree = place.path;
  const [items, list] = { lessons: lessonsView, attention: attentionView, search: searchView }[place.view]();
  const hasItems = items.some(exists), filters = Object.keys(NO_FILTERS).map((name) => place[name]);
  showIn(byId("groups"), place.view, () => hasItems && items.some(isLesson) && folderTree(items));
  showIn(byId("filters"), "", () => hasItems && filterBar(items));
  showIn(byId("list"), `${place.view} ${filters}`, list);
  showIn(byId("tray"), "", selectionTray);
}

// Up and down move between the rows of a list, and of the tree.
function listenToLists() {
  for (const pane of [byId("list"), byId("groups")]) {
    pane.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || event.altKey || event.metaKey) return;
      const rows = [...pane.querySelectorAll(".row")], from = event.target.closest(".entry")?.querySelector(".row") ?? event.target;
      event.preventDefault();
      rows[rows.indexOf(from) + step]?.focus();
    });
  }
}
