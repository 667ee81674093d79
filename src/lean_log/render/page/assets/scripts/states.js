// What a view shows when it has nothing to show.

import { h } from "./dom.js";
import { counted } from "./format.js";
import { icon } from "./icons.js";
import { isExport } from "./source.js";
import { sentence } from "./text.js";

export function state(iconName, title, ...body) {
  return h("section.state", {}, icon(iconName), h("h1", {}, title), body);
}

export function nothingToShow(route, { log, matching }) {
  if (!log.total) {
    const isLive = !isExport && !route.get("dropped");
    const command = 'l-log add "Fix login" --problem="Sessions expire early"';
    return state(
      "timeline",
      "No entries yet",
      isLive && [h("p", {}, "Add one, and it appears here."), h("pre", {}, h("code", {}, command))],
      !isExport && h("p", {}, "To look at another log, drop its CSV file on this page."),
    );
  }
  if (matching) {
    return state("search", "Past the last page", h("a.button", { href: route.with({}) }, "Go to the first page"));
  }
  return state(
    "search",
    "Nothing matches",
    h("p", {}, `The log has ${counted(log.total, "entry", "entries")}. Try fewer words or filters.`),
    h("a.button", { href: route.to(route.view) }, "Clear search and filters"),
  );
}

export function failure(route, error) {
  const home = route.get("dropped") && /^the dropped file/.test(error.message) ? "#/timeline" : route.to("timeline");
  const shown = state(
    "alert",
    sentence(error.message),
    h("p", {}, sentence(error.remedy ?? "reload the page")),
    (route.view !== "timeline" || route.params.size > 0) && h("a.button", { href: home }, "Go to the timeline"),
  );
  shown.setAttribute("role", "alert");
  return shown;
}
