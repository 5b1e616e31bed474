// The filters of a list: menus for the mark, type, domain and repository, and the folder tree.

const THIS_REPOSITORY = "here"; // as `--repo` calls it
const FOLDER_ROWS_PER_STEP = 60;

const MENUS = {
  mark: { title: "Mark", valuesOf: flagsOf },
  type: { title: "Type", valuesOf: (item) => (isLesson(item) ? [item.type] : []) },
  domain: { title: "Domain", valuesOf: (item) => (isLesson(item) ? [item.domain] : []) },
  repo: { title: "Repository", valuesOf: (item) => (isLesson(item) ? [item.repo || THIS_REPOSITORY] : []) },
};
const NO_FILTERS = { mark: null, type: null, domain: null, repo: null, path: null, query: null };
const hasOtherRepositories = graph.writings.some((item) => item.repo);
const openFolders = new Set();

function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

// Whether `records list --file PATH` gives a lesson that names `named`. A folder ends with a slash.
function pathTest(path) {
  const bare = path.replace(/\/$/, ""), inside = `${bare}/`;
  return (named) => named === bare || named.startsWith(inside) || (named.endsWith("/") && inside.startsWith(named))
    || graph.standsFor.get(named)?.has(bare);
}

// The items that pass every filter but `except`.
function filtered(items, except) {
  const menus = Object.keys(MENUS).filter((name) => place[name] && name !== except);
  const isOnPath = place.path && except !== "path" && pathTest(place.path);
  const isAskedFor = (item) => exists(item) && ["archived", "removed"].includes(place.mark) && flagsOf(item).includes(place.mark);
  return items.filter((item) => (except === "mark" ? exists(item) : isLive(item) || isAskedFor(item))
    && menus.every((name) => MENUS[name].valuesOf(item).includes(place[name]))
    && (!isOnPath || item.files?.some(isOnPath)));
}

// Each choice says how many it would leave.
function menu(name, items) {
  const { title, valuesOf } = MENUS[name];
  const asksForIt = (value) => value === "archived" || value === "removed";
  const counts = grouped(filtered(items, name), (item) => valuesOf(item).filter((value) => name !== "mark" || isLive(item) || asksForIt(value)));
  if (place[name] && !counts.has(place[name])) counts.set(place[name], []);
  const option = (value, text) => Object.assign(element("option", text), { value, selected: value === (place[name] || "") });
  const choices = [...counts.keys()].sort(byText).map((value) => option(value, `${oneLine(value, 40)} (${number(counts.get(value).length)})`));
  const made = element(place[name] ? "select.tool.set" : "select.tool", option("", place[name] ? `Any ${title.toLowerCase()}` : title), choices);
  made.addEventListener("change", () => go({ [name]: made.value }, { run: name }));
  return withAttributes(made, { "aria-label": title, "data-key": name });
}

function filterBar(items) {
  const names = Object.keys(MENUS).filter((name) => name !== "repo" || hasOtherRepositories);
  const toggleTree = () => withAttributes(folders, { "aria-expanded": byId("groups").classList.toggle("open") });
  const folders = button("tool.folders", toggleTree, "Folders");
  const clear = button("tool.plain", () => go(NO_FILTERS), "Clear");
  return [
    withAttributes(folders, { "data-key": "folders", "aria-expanded": byId("groups").classList.contains("open") }),
    names.map((name) => menu(name, items)),
    Object.keys(NO_FILTERS).some((name) => place[name]) && clear,
  ];
}

// The folders around a path, outermost first, and then the path. A glob is one leaf from its first wildcard on.
function stepsTo(path) {
  const fixed = path.split(/[*?]|\{[^{}]*,/)[0];
  return [...new Set([...[...fixed.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)), path])];
}

function folderTree(items) {
  const lessons = filtered(items, "path").filter(isLesson), naming = grouped(lessons, (lesson) => lesson.files);
  const children = new Map();
  for (const path of naming.keys()) {
    let parent = "";
    for (const step of stepsTo(path)) {
      if (!children.has(parent)) children.set(parent, new Set());
      children.get(parent).add(step);
      parent = step;
    }
  }
  const named = [...naming.keys()], showsAll = place.view !== "attention"; // There, all are in doubt.
  const lessonsOn = (path) => [...new Set(named.filter(pathTest(path)).flatMap((each) => naming.get(each)))];

  function pathRow(path, name, members) {
    const doubted = members.filter(isInDoubt).length;
    const choose = () => {
      if (!children.has(path)) byId("groups").classList.remove("open"); // On a phone, the list is what comes next.
      go({ path });
    };
    const made = button("row", choose, element("span.name", oneLine(name)),
      doubted > 0 && element("small.doubted", number(doubted)), showsAll && element("small.count", number(members.length)));
    const title = `${oneLine(path ?? name)}: ${counted(members.length, "lesson")}, ${number(doubted)} in doubt`;
    return withAttributes(made, { title, "aria-label": title, "data-key": `path ${path ?? ""}`, "aria-current": (place.path || null) === path });
  }

  function branch(path, parent) {
    const isOpen = openFolders.has(path);
    const toggle = () => {
      if (!openFolders.delete(path)) openFolders.add(path);
      showViews();
    };
    const twisty = children.has(path)
      ? withAttributes(button("twisty", toggle), { "aria-expanded": isOpen, "aria-label": `Open ${oneLine(path)}`, "data-key": `open ${path}` })
      : element("span.twisty");
    return element("li", element("div.entry", twisty, pathRow(path, path.slice(parent.length), lessonsOn(path))), isOpen && branches(path));
  }

  function branches(parent) {
    const foldersFirst = (a, b) => b.endsWith("/") - a.endsWith("/") || byText(a, b);
    const paths = [...children.get(parent) ?? []].sort(foldersFirst);
    return element("ul", paged(`in ${parent}`, paths, (path) => branch(path, parent), FOLDER_ROWS_PER_STEP));
  }

  return [
    element("h3", "Folders", element("small.doubted", "in doubt"), showsAll && element("small", "all")),
    element("div.entry", element("span.twisty"), pathRow(null, "Everything", lessons)),
    branches(""),
  ];
}
