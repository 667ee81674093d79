// One entry: every field, its causes and effects, and its diff.

import { filterChip, solvedBy, techChip, unsolvedBadge } from "./chips.js";
import { diffSection } from "./diff.js";
import { fill, h } from "./dom.js";
import { dateText, number, timeText } from "./format.js";
import { icon, iconButton } from "./icons.js";
import { ask, isExport } from "./source.js";
import { nameOf, richText, sentence, story } from "./text.js";

async function load({ route, signal }) {
  const answer = await ask("entry", { id: route.get("id") }, { signal });
  if (!answer.entry.hasDiff) return answer;
  // A diff that cannot be read should not hide the entry.
  const diff = await ask("diff", { id: answer.entry.id }, { signal }).then(
    ({ note, files }) => ({ note, files }),
    (error) => ({ note: `${sentence(error.message)}; ${error.remedy}`, files: [] }),
  );
  return { ...answer, diff };
}

function linked(route, answer, title, [near, far]) {
  const nodes = new Map(answer.nodes.map((node) => [node.id, node]));
  const edges = answer.edges.filter((edge) => edge[near] === answer.entry.id);
  const items = edges.map(({ [far]: id, 2: sharedFile }) => {
    const node = nodes.get(id);
    const kind = { class: sharedFile ? "inferred" : "stated" };
    if (answer.missing.includes(id)) return h("li.missing", {}, h("code", {}, id), h("small", {}, "not in this log"));
    if (!node && isExport) return h("li.missing", {}, h("code", {}, id), h("small", {}, "not in this page"));
    const about = [node && dateText(node.time), sharedFile && `inferred from ${sharedFile}`].filter(Boolean);
    const link = h("a", { href: route.entry(id), dir: "auto" }, node ? nameOf(node) : id);
    return h("li", kind, h("span", {}, link, " ", node && unsolvedBadge(node)), h("small", {}, about.join(" · ")));
  });
  return h(
    "section.linked",
    { "aria-label": title },
    h("h2", {}, title, items.length > 0 && h("span.faint", {}, number(items.length))),
    items.length ? h("ul", {}, items) : h("p.faint", {}, "None recorded."),
  );
}

function copyButton(text) {
  const copy = ({ currentTarget: button }) => navigator.clipboard.writeText(text).then(() => fill(button, icon("check")));
  return navigator.clipboard && iconButton("copy", "Copy the id", copy);
}

/** A cell that holds no readable time is shown as it is. */
const when = (time, cell) => (time ? h("time", { datetime: time, title: time }, timeText(time)) : cell);

function facts(route, entry) {
  const chips = (values, chip) => values.length > 0 && h("div.chips", {}, values.map(chip));
  const rows = [
    ["Created", when(entry.time, entry.created)],
    ["Updated", when(entry.updatedTime, entry.updated)],
    ["Agent", entry.agent && filterChip(route, "agent", entry.agent)],
    ["Model", entry.model],
    ["Commit", entry.commit && h("span.mono", {}, entry.commit)],
    ["Tags", chips(entry.tags, (tag) => filterChip(route, "tag", tag))],
    ["Files", chips(entry.files, (file) => filterChip(route, "file", file))],
    ["Tech", chips(entry.tech, techChip)],
    ...entry.extra.map(([column, parts]) => [column, richText(parts)]),
    ["Id", h("span.id", {}, h("span.mono", {}, entry.id), copyButton(entry.id))],
  ];
  return h("dl.facts.panel", {}, rows.map(([label, value]) => value && [h("dt", {}, label), h("dd", {}, value)]));
}

function draw(answer, { route, memory, cameFrom }) {
  const { entry } = answer;
  const step = (id, key, ...label) =>
    h("a.button", id ? { href: route.entry(id), "data-key": key } : { "aria-disabled": "true" }, label);
  return h(
    "article.entry",
    {},
    h(
      "nav",
      { "aria-label": "Entries" },
      h("a.button.quiet.back", { href: cameFrom.hash, "data-key": "Escape" }, icon("left"), sentence(cameFrom.view)),
      h("a.button", { href: route.to("graph", { focus: entry.id }), "data-key": "f" }, icon("graph"), "Graph"),
      step(answer.newer, "k", "Newer"),
      step(answer.older, "j", "Older"),
    ),
    h("header", {}, h("h1", { dir: "auto" }, nameOf(entry)), h("span.index", {}, `#${entry.index}`), unsolvedBadge(entry)),
    h(
      "div.columns",
      {},
      h("div.panel.told", {}, story({ ...entry.text, ...entry.fullText }), solvedBy(route, entry)),
      facts(route, entry),
      h("div.links.panel", {}, linked(route, answer, "Causes", [1, 0]), linked(route, answer, "Effects", [0, 1])),
    ),
    answer.diff ? diffSection(answer.diff, entry, memory) : h("p.faint.no-diff", {}, noDiff(route)),
  );
}

function noDiff(route) {
  return route.get("dropped") ? "A dropped file comes without its diffs." : "No diff was recorded with this entry.";
}

export const entryView = { load, draw, title: (answer) => nameOf(answer.entry) };
