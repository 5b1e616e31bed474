// How an item stands at the moment shown: its marks, and what a lesson does in the working tree.

const IN_DOUBT = "in doubt", BROKEN = "broken", WAIVED = "waived", OUT_OF_REACH = "out of reach";
const IN_THE_BRIEF = "in the brief", WITH_TRIGGERS = "with triggers", WITHOUT_FILES = "without files";
const UNCHECKED = "The past is not checked against the code, so stale and drifted marks may be missing.";

const isLesson = (item) => item.kind === "lesson";
const isLatest = () => graph.moment === graph.moments.length - 1;
const isPresent = () => isLatest() && graph.effects !== null;
const effectOf = (item) => (isPresent() ? graph.effects.get(item.id) : undefined);
const profileMarks = (item) => item.details?.profile?.marks ?? [];
const hasMark = (item, word) => item.marks.includes(word) || profileMarks(item).includes(word);

// What is archived, or removed in a comparison, is in no list or count unless it is asked for.
const isLive = (item) => exists(item) && item.change !== "removed" && !item.marks.includes("archived");
const isInDoubt = (item) => (item.marks.length > 0 || profileMarks(item).length > 0)
  && isLive(item) && graph.attention.some((word) => hasMark(item, word));

const restsOnCode = graph.items.some((item) => item.details?.anchors || (isLesson(item) && item.files.length > 0));
const mayLackMarks = () => restsOnCode && !isPresent();

function effectFlags(item) {
  const effect = effectOf(item), flags = [];
  if (effect?.broken?.count) flags.push(BROKEN);
  if (effect?.waived?.count) flags.push(WAIVED);
  if (effect?.ways.length === 0) flags.push(OUT_OF_REACH);
  return flags;
}

// The words that a row shows of its item, by which search finds it.
function shownFlags(item) {
  const words = [...item.marks, ...profileMarks(item)].map((word) => word.replace(/^superseded by .*/s, "superseded"));
  return [...words, ...effectFlags(item), ...(item.change ? [item.change] : [])];
}

// All by which a list can be filtered.
function flagsOf(item) {
  if (item.flagsMoment === graph.moment) return item.flags;
  const flags = new Set(shownFlags(item));
  if (isInDoubt(item)) flags.add(IN_DOUBT);
  if (effectOf(item)?.ways.includes("brief")) flags.add(IN_THE_BRIEF);
  if (item.details?.triggers) flags.add(WITH_TRIGGERS);
  if (isLesson(item) && !item.files.length) flags.add(WITHOUT_FILES);
  Object.assign(item, { flags: [...flags], flagsMoment: graph.moment });
  return item.flags;
}

const lastRewording = (lesson) => lesson.details.history?.findLast(({ action }) => action === "reworded");
