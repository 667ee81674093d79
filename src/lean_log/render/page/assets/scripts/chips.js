// The small labels of an entry. Those for a tag, a file or an agent are links that filter by it.

import { h } from "./dom.js";
import { icon } from "./icons.js";

const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export function hue(text) {
  return [...text.toLowerCase()].reduce((sum, letter) => (sum * 47 + letter.codePointAt(0)) % 359, 7);
}

/** The view narrowed by one more value or, if that is already chosen, without it. */
export function toggled(route, kind, value) {
  if (route.view === "entry") return route.to("timeline", { [kind]: value });
  const chosen = route.list(kind);
  const others = chosen.filter((other) => !same(other, value));
  return route.with({ [kind]: others.length < chosen.length ? others : [...chosen, value], focus: "", depth: "" });
}

export function filterChip(route, kind, value, attributes = {}) {
  const isChosen = route.list(kind).some((other) => same(other, value));
  const title = isChosen ? `Stop filtering by ${value}` : `Filter by ${kind}: ${value}`;
  return h(
    `a.chip.${kind}`,
    { href: toggled(route, kind, value), title, "--hue": hue(value), "aria-current": isChosen && "true", ...attributes },
    kind !== "tag" && icon(kind),
    h("bdi", {}, value),
  );
}

export const techChip = (name) => h("span.chip.tech", { title: "Tech stack" }, h("bdi", {}, name));

export function unsolvedBadge(entry) {
  return entry.isOpen && h("span.badge.unsolved", { title: "No solution here or in a linked effect" }, "Unsolved");
}

export function solvedBy(route, { solvedBy: solver }) {
  if (!solver) return null;
  const link = solver.name === null ? "an entry outside this page" : h("a", { href: route.entry(solver.id) }, solver.name || solver.id);
  return h("p.solved-by", {}, icon("check"), h("span", {}, "Solved by ", link));
}
