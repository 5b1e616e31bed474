// The search box: names and aliases first, then descriptions.

const MOST_RESULTS = 10;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();

function matching(query) {
  const ranks = [[], [], [], []];
  for (const node of graph.nodes) {
    node.names ??= [node.name, ...(node.details.aliases ?? [])].map(folded);
    node.words ??= folded(node.description);
    const rank = [
      node.names.includes(query) || node.id === query,
      node.names.some((name) => name.startsWith(query)),
      node.names.some((name) => name.includes(query)),
      node.words.includes(query),
    ].indexOf(true);
    ranks[rank]?.push(node);
  }
  return ranks.flat();
}

function listenToSearch() {
  const input = byId("search"), list = byId("results");
  let results = [], active = 0;

  function show() {
    const options = results.map((node, i) => {
      const kind = exists(node) ? typeName(node.type) : "at another commit";
      const option = element("li.row", dot(colourOf(node)), element("span.name", oneLine(node.name)), element("small", kind));
      option.addEventListener("click", () => choose(node));
      return withAttributes(option, { id: `result-${i}`, role: "option", "aria-selected": i === active });
    });
    fill(list, options.length ? options : element("li.muted", "No entity matches."));
    list.hidden = !scene.matches;
    withAttributes(input, { "aria-expanded": !list.hidden, "aria-activedescendant": options[active]?.id ?? "" });
    repaint();
  }

  function search(text) {
    const query = folded(text).trim(), found = query ? matching(query) : [];
    scene.matches = query ? new Set(found) : null;
    [results, active] = [found.slice(0, MOST_RESULTS), 0];
    show();
  }

  function choose(node) {
    input.value = "";
    canvas.focus();
    if (node) select(node);
  }

  for (const name of ["input", "focus"]) input.addEventListener(name, () => search(input.value));
  input.addEventListener("blur", () => search(""));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would take the list away
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && results.length) {
      event.preventDefault();
      active = (active + step + results.length) % results.length;
      show();
    } else if (event.key === "Enter" && results.length) choose(results[active]);
    else if (event.key === "Escape") choose(null);
  });
}
