// The bar above a view: its filters, its options, and how much of the log it shows.

import { toggled } from "./chips.js";
import { fill, h } from "./dom.js";
import { counted, isDay, number } from "./format.js";
import { icon } from "./icons.js";
import { FILTERS, currentRoute, go } from "./route.js";
import { nameOf } from "./text.js";

const change = (changes) => go(currentRoute().with(changes));

function dateField(name, label) {
  // While a year is being typed, the field reports 0002, 0020 and 0202.
  const onchange = ({ target }) => !/^0/.test(target.value) && change({ [name]: target.value });
  return h("input", { type: "date", name, max: "9999-12-31", "aria-label": label, onchange });
}

function choice(name, label, options) {
  const onchange = ({ target }) => change({ [name]: target.value });
  return h("select", { name, "aria-label": label, onchange }, options.map(([value, text]) => h("option", { value }, text)));
}

function toggle(label, changesFor) {
  return h("button.button.toggle", { type: "button", onclick: () => change(changesFor(currentRoute())) }, label);
}

// The controls stay in place from one address to the next, so that none loses the focus.
const since = dateField("since", "From");
const until = dateField("until", "To");
const dates = h("span.dates", {}, since, h("span.faint", {}, "to"), until);
const unsolved = toggle("Unsolved", (route) => ({ open: route.get("open") ? "" : "1" }));
const inferred = toggle("Inferred links", (route) => ({ inferred: route.get("inferred") === "0" ? "" : "0" }));
const order = choice("order", "Order", [["", "Best match"], ["newest", "Newest first"], ["oldest", "Oldest first"]]);
const depth = choice("depth", "Reach", [["", "Whole chain"], ["1", "1 step"], ["2", "2 steps"], ["3", "3 steps"], ["5", "5 steps"]]);
const count = h("p.showing", { role: "status" });
const chosen = h("div.chosen");

// On a phone the controls would fill a quarter of the screen, so they fold away.
const fold = h("button.button.fold", { type: "button", "aria-expanded": "false", onclick: () => (fold.ariaExpanded = fold.ariaExpanded !== "true") }, icon("filters"), "Filters");

export const toolbar = h("div.toolbar", { hidden: true }, count, fold, h("div.controls", {}, dates, unsolved, inferred, depth, order), chosen);

function removable(kind, value, href) {
  return h("a.chip.removable", { href, title: "Remove this filter" }, h("span.faint", {}, kind), " ", h("bdi", {}, value), icon("close"));
}

function chosenFilters(route, answer) {
  if (route.view === "graph" && route.get("focus")) {
    const node = answer?.nodes.find(({ id }) => id === answer.focus);
    return [removable("focus", node ? nameOf(node) : route.get("focus"), route.with({ focus: "", depth: "" }))];
  }
  const spelled = ["since", "until"].filter((name) => route.get(name) && !isDay(route.get(name)));
  return [
    ["tag", "file", "agent"].map((kind) => route.list(kind).map((value) => removable(kind, value, toggled(route, kind, value)))),
    spelled.map((name) => removable(name, route.get(name), route.with({ [name]: "" }))),
    // A search alone has the box's own button, and a new line here would shift the results at the first key.
    FILTERS.some((name) => name !== "q" && route.get(name)) && h("a.clear", { href: route.to(route.view, {}, ["order", "inferred"]) }, "Clear all"),
  ];
}

function showing(route, { log, matching, isCut, areClosest }, shown) {
  if (log.total === null) return ["Showing the file's last ", h("strong", {}, number(shown)), " entries"];
  const isPart = isCut || (shown < matching && matching < log.total);
  const more = route.get("focus") ? " (the nearest)" : ` (${isCut ? "over " : ""}${number(matching)} match)`;
  return [
    "Showing ",
    h("strong", {}, number(shown)),
    ` of ${counted(log.total, "entry", "entries")}`,
    isPart && more,
    areClosest && h("span.closest", {}, ". None holds every word; these are the closest"),
  ];
}

/** `answer` is null after an error; the filters stay, as one of them may be its cause. */
export function updateToolbar(route, answer, shown) {
  const isFocused = route.view === "graph" && Boolean(route.get("focus"));
  const isSearch = Boolean(route.get("q").trim());
  toolbar.hidden = answer ? shown === undefined || answer.log.total === 0 : !route.isFiltered;
  if (toolbar.hidden) return;
  for (const field of [since, until]) {
    const day = isDay(route.get(field.name)) ? route.get(field.name) : "";
    if (field.value !== day && field !== document.activeElement) field.value = day;
    field.classList.toggle("is-set", Boolean(day));
  }
  dates.hidden = unsolved.hidden = isFocused;
  unsolved.ariaPressed = Boolean(route.get("open"));
  inferred.hidden = route.view !== "graph";
  inferred.ariaPressed = route.get("inferred") !== "0";
  depth.hidden = !isFocused;
  depth.value = route.get("depth");
  order.hidden = route.view !== "timeline";
  order.options[0].hidden = order.options[0].disabled = !isSearch;
  order.value = ["newest", "oldest"].includes(route.get("order")) ? route.get("order") : isSearch ? "" : "newest";
  fill(count, answer && showing(route, answer, shown));
  fill(chosen, chosenFilters(route, answer));
}
