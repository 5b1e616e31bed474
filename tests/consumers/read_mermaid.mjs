// Prints the nodes and edges that Mermaid's parser finds on stdin, with the text that a browser would show.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import("mermaid");

function shown(label) {
  const element = window.document.createElement("div");
  // The parser holds each `#35;` in this form until it draws.
  element.innerHTML = label.replace(/ﬂ°°(\d+)¶ß/g, "&#$1;");
  return element.textContent;
}

const text = readFileSync(0, "utf8");
await mermaid.parse(text);
const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
const nodes = new Map([...db.getVertices()].map(([id, node]) => [id, shown(node.text)]));
const edges = db.getEdges().map((edge) => [nodes.get(edge.start), shown(edge.text), nodes.get(edge.end), edge.stroke]);
console.log(JSON.stringify({ nodes: [...nodes.values()], edges }));
