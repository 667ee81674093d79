// The graph view: a page of entries, or one entry's neighbourhood, with its legend and controls.

import { h, svg } from "./dom.js";
import { number } from "./format.js";
import { graphSheet } from "./graph-sheet.js";
import { icon, iconButton } from "./icons.js";
import { panZoom } from "./pan-zoom.js";
import { ask } from "./source.js";
import { nothingToShow } from "./states.js";

const PAGE = 200;
const ZOOM_STEP = 1.25;

function load({ route, signal }) {
  const own = Object.fromEntries(["focus", "depth", "inferred", "offset"].map((name) => [name, route.get(name)]));
  return ask("graph", { ...route.selection, ...own, limit: PAGE }, { signal });
}

function legend(sheet) {
  const item = (kind, label, title) =>
    h("span", { title }, svg("svg", { class: `sample ${kind}`, width: 26, height: 10 }, svg("path", { class: "line", d: "M1 5h18" }), svg("path", { class: "head", d: "M25 5l-6-3.6v7.2z" })), label);
  return h(
    "div.legend",
    {},
    item("stated", "Cause to effect", "Stated in causeIds or effectIds"),
    sheet.querySelector(".edge.inferred") && item("inferred", "Inferred from a shared file", "The next entry that names the same file"),
    sheet.querySelector(".edge.backward") && item("backward", "Back in time", "The cause is not older than its effect, as in a cycle"),
  );
}

function pager(route, { nodes, matching, focus }) {
  const offset = Number(route.get("offset"));
  if (focus || nodes.length === matching) return null;
  const step = (isPossible, to, ...label) => h("a.button", isPossible ? { href: route.with({ offset: to }) } : { "aria-disabled": "true" }, label);
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    step(offset > 0, Math.max(0, offset - PAGE), icon("left"), "Newer"),
    h("span", {}, `${number(offset + 1)}–${number(offset + nodes.length)}`),
    step(offset + nodes.length < matching, offset + PAGE, "Older", icon("right")),
  );
}

function hint({ edges, focus }) {
  if (edges.some(([, , sharedFile]) => !sharedFile)) return null;
  const who = focus ? "This entry has no stated link." : "No entry here states a link.";
  const inferred = edges.length ? " The dashed ones are inferred from shared files." : "";
  return h("p.hint", {}, `${who}${inferred} To state one: `, h("code", {}, "l-log add … --causeIds=ID"));
}

function draw(answer, { route, memory, signal, whenShown }) {
  if (!answer.nodes.length) return nothingToShow(route, answer);
  const sheet = graphSheet(route, answer);
  const frame = h("div.frame", {}, sheet, h("div.thumb"));
  const isNew = !memory.view;
  const { zoom, fit, reveal } = panZoom(frame, sheet, (memory.view ??= { x: 0, y: 0, scale: 1 }), signal);
  if (isNew && answer.focus) whenShown(() => reveal(sheet.querySelector(".is-focus"), frame.clientHeight / 2 - 30));
  return h(
    "section.graph.panel",
    {},
    h("h1.unseen", {}, "Graph"),
    hint(answer),
    frame,
    h(
      "footer",
      {},
      legend(sheet),
      pager(route, answer),
      h(
        "div.zoom",
        {},
        iconButton("minus", "Zoom out", () => zoom(1 / ZOOM_STEP), "-"),
        iconButton("plus", "Zoom in", () => zoom(ZOOM_STEP), "+"),
        iconButton("fit", "Fit, or return to full size", fit, "0"),
      ),
    ),
  );
}

export const graph = { load, draw, shown: (answer) => answer.nodes.length };
