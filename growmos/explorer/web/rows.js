// Rows, marks and sections, of which the panel, the lists and the search are made.

const ROWS_PER_STEP = 30;
const ROW_LETTERS = 160;
const CHANGES = ["added", "removed", "changed"];

const mark = (word, style) => element(style ? `span.mark.${style}` : "span.mark", oneLine(word, 80));
const marks = (words) => words.map((word) => mark(word));
const soundFirst = (items) => items.toSorted((a, b) => Boolean(a.marks.length) - Boolean(b.marks.length));

function marksOf(item) {
  const own = isLink(item) ? item.caveats.map((word) => mark(word, !item.marks.length && "plain")) : marks(item.marks);
  const effects = effectFlags(item).map((word) => mark(word, word === BROKEN ? "removed" : "plain"));
  return [item.change && mark(item.change, item.change), own, effects, item.repo && mark(`from ${item.repo}`, "plain")];
}

function titleOf(item, most) {
  if (!isLink(item)) return oneLine(item.name ?? item.text, most);
  const [source, target] = item.how?.ends.length ? item.how.ends : [item.source.name, item.target.name];
  return [oneLine(source), element("em.predicate", ` ${oneLine(item.predicate)} `), oneLine(target)];
}

const kindOf = (item) => typeName(item.type ?? item.kind);

function shadeOf(item) {
  if (item.kind === "entity") return colourOf(item);
  if (graph.comparing || !isLesson(item) || !isLive(item)) return item.change || "other";
  return isInDoubt(item) ? "changed" : "accent";
}

function byline(item) {
  const edit = lastRewording(item);
  const written = edit ? [`reworded by ${edit.by}`, edit.date] : [item.author, item.date];
  return oneLine([item.domain, ...written].filter(Boolean).join(" · "));
}

function tally(writings) {
  const counts = ["lesson", "note"].map((kind) => [writings.filter((item) => item.kind === kind).length, kind]);
  return counts.filter(([count]) => count).map(([count, kind]) => counted(count, kind)).join(" and ");
}

// From a list, the focus moves on to the card. Picks in a row are one step, so that Escape returns to the list.
function openFrom(origin, item) {
  const isInList = byId("list").contains(origin);
  select(item, isInList ? "list" : undefined);
  if (isInList) byId("panel").focus();
}

function row(item, shade, name, aside) {
  const made = button(item.marks.length ? "row.marked" : "row", () => openFrom(made, item),
    dot(shade), element("span.name", name), element("small", aside));
  return withAttributes(made, { "data-key": item.id, "aria-current": item === scene.selected });
}

function itemRow(item) {
  const by = item.how?.by.length ? `by ${oneLine(item.how.by.join(", "))}` : item.author && byline(item);
  const profile = marks(profileMarks(item).map((word) => `${word} profile`));
  const below = [...(item.how?.notes ?? []), by].map((line) => line && element("small", oneLine(line)));
  return row(item, shadeOf(item), [titleOf(item, ROW_LETTERS), marksOf(item), profile, below], kindOf(item));
}

// For each thing that a pane has shown: how far it was scrolled, what had the focus, and how much was unfolded.
const readings = new Map();
let reading = null; // that of the pane being filled

// Fills a pane, and puts the reader back where they were when it last showed `subject`.
function showIn(pane, subject, build) {
  const { activeElement } = document, hadFocus = pane.contains(activeElement), key = `${pane.id} ${subject}`;
  const left = readings.get(pane.dataset.showing);
  if (left && pane.clientHeight) Object.assign(left, { top: pane.scrollTop }, hadFocus && { key: activeElement.dataset.key });
  if (!readings.has(key)) readings.set(key, { top: 0, unfolded: new Map() });
  reading = readings.get(key);
  pane.dataset.showing = key;
  fill(pane, build());
  if (left?.top || reading.top) pane.scrollTop = reading.top;
  if (hadFocus) focusIn(pane, reading.key);
}

function focusIn(pane, key) {
  const wasAt = key && [...pane.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  (wasAt || pane).focus({ preventScroll: true });
}

// Rows, of which a long list builds only those that were asked for.
function paged(key, items, build, step = ROWS_PER_STEP) {
  const { unfolded } = reading;
  const between = (start, end) => {
    const more = button("row.muted", () => {
      unfolded.set(key, end + step);
      const rows = between(end, end + step);
      more.replaceWith(...rows);
      (rows[0].querySelector(".row") ?? rows[0]).focus();
    }, `${number(items.length - end)} more…`);
    return [...items.slice(start, end).map((item) => build(item)), ...(end < items.length ? [more] : [])];
  };
  return between(0, unfolded.get(key) ?? step);
}

// A heading and rows, or nothing if there are none.
function section(title, items = [], build, { counts = false } = {}) {
  const heading = element("h3", counts ? `${title} · ${number(items.length)}` : title);
  return items.length > 0 && element("section", heading, paged(title, items, build));
}
