// The search box. Every word of substance must be there, in any order. Names come first, then all other text.

const MOST_RESULTS = 8;
const SHORTEST_ID_PART = 4;
const STOP_WORDS = new Set(graph.stop_words);

function folded(text) {
  return (/[^\0-\x7f]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text).toLowerCase();
}

const withoutPunctuation = (word) => word.replace(/^["'“‘(¿¡`]+|(?:['’]s)?["'”’)?!.,;:`？。]*$/g, "") || word;
const wordsOf = (text) => folded(text).split(/[\s_-]+/).filter(Boolean).map(withoutPunctuation);
const stemOf = (word) => word.replace(/(?<=\p{L}{3})(?:ing|ed|es|s)$/u, "");
const namesOf = (node) => [node.name, ...(node.details.aliases ?? [])];

function textOf(item) {
  if (isLink(item)) {
    let text = `${item.source.name} ${item.predicate} ${item.target.name}`;
    for (const [where, quote] of item.evidence) text += ` ${where} ${quote ?? ""}`;
    return text;
  }
  const { profile, fields = {}, triggers = {}, evidence = "", outcomes = [], history = [] } = item.details;
  if (item.kind === "entity") return `${namesOf(item).join(" ")} ${item.description} ${profile ? [profile.summary, profile.facts] : ""}`;
  const values = [fields, triggers, { evidence }, ...outcomes].flatMap(Object.values).filter(Boolean).map(worded);
  const editors = history.map(({ by }) => by);
  return [item.text, item.type, item.domain, item.author, editors, item.repo, item.files, values].join(" ");
}

// Lower is better: names, an edge by its predicate, lessons and notes, descriptions, and last the other edges.
function rankOf(item, words, needed) {
  if (isLink(item)) return needed.length > 1 && needed.some((word) => folded(item.predicate).includes(word)) ? 3 : 6;
  if (item.kind !== "entity") return 4;
  const names = namesOf(item).map(wordsOf), asked = words.toSorted().join(" ");
  if (names.some((name) => name.toSorted().join(" ") === asked)) return 0;
  if (names.some((name) => name.join(" ").startsWith(words.join(" ")))) return 1;
  return names.some((name) => needed.every((word) => name.join(" ").includes(word))) ? 2 : 5;
}

function holding(words) {
  const wantsArchived = words.some((word) => word.startsWith("archiv"));
  return graph.items.filter((item) => {
    item.words ??= folded(textOf(item));
    const lacking = words.filter((word) => !item.words.includes(word));
    if (item.marks.includes("archived") && !wantsArchived) return false;
    if (!lacking.length) return true;
    if (!item.marks.length && !item.change && !item.details?.profile && !isLesson(item)) return false;
    const flags = exists(item) ? shownFlags(item).join(" ").split(" ") : [];
    return lacking.every((word) => flags.some((flag) => flag.startsWith(word)));
  });
}

const withIdPart = (part) => (part.length < SHORTEST_ID_PART ? [] : graph.items.filter((item) => item.id.includes(part)));

// What is there at this moment, best first, and then what only other commits have.
function matching(query) {
  const words = wordsOf(query), here = [], elsewhere = [];
  if (!words.length) return [];
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  let needed = telling.length ? telling : words;
  const byItsId = graph.named.get(query.trim());
  let found = byItsId ? [byItsId] : holding(needed);
  // A word such as "face" or "service" is in many ids by chance.
  if (!byItsId && (!found.length || /[\d_/]/.test(query))) found = [...found, ...withIdPart(query.trim().toLowerCase())];
  if (!found.length) {
    needed = needed.map(stemOf);
    found = holding(needed);
  }
  for (const item of found) {
    const now = counterpart(item);
    ((now ? here : elsewhere)[rankOf(item, words, needed)] ??= []).push(now ?? item);
  }
  // A name that fits is worth more than a passing mention, even if it is another commit's.
  return [...new Set([here.slice(0, 3), elsewhere.slice(0, 3), here.slice(3), elsewhere.slice(3)].flat(2))];
}

const foundKind = (item) => (exists(item) ? kindOf(item) : "at another commit");

function listenToSearch() {
  const input = byId("search"), list = byId("results");
  let found = [], choices = [], active = 0;

  function show() {
    const options = choices.map(({ content, action }, i) => {
      const option = element("li.row", content);
      option.addEventListener("click", () => choose(action));
      return withAttributes(option, { id: `result-${i}`, role: "option", "aria-selected": i === active });
    });
    fill(list, options.length ? options : element("li.muted", "Nothing matches."));
    list.hidden = !scene.matches;
    withAttributes(input, { "aria-expanded": !list.hidden, "aria-activedescendant": options[active]?.id ?? "" });
    options[active]?.scrollIntoView({ block: "nearest" });
    repaint();
  }

  function search(text) {
    [found, active] = [matching(text), 0];
    scene.matches = text.trim() ? new Set(found) : null;
    choices = found.slice(0, MOST_RESULTS).map((item) => ({
      content: [dot(shadeOf(item)), element("span.name", titleOf(item, 100), exists(item) && marksOf(item)), element("small", foundKind(item))],
      action: () => select(item),
    }));
    const content = element("span.muted", `${counted(found.length, "match", "matches")}: see ${noun(found.length, "it", "all")} in a list`);
    if (found.length) choices.push({ content, action: () => go({ ...NO_FILTERS, view: "search", query: text.trim(), item: null }) });
    show();
  }

  function choose(action) {
    input.value = "";
    input.blur();
    action?.();
    const pane = action && scene.selected ? "panel" : "list";
    (place.view ? byId(pane) : canvas).focus();
  }

  for (const name of ["input", "focus"]) input.addEventListener(name, () => search(input.value));
  input.addEventListener("blur", () => search(""));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would take the list away
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && choices.length) {
      event.preventDefault();
      active = (active + step + choices.length) % choices.length;
      show();
    } else if (event.key === "Enter" && choices.length) choose(choices[active].action);
    else if (event.key === "Escape") choose(null);
  });
}
