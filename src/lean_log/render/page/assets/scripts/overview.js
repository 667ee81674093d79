// The log, or the filtered part of it, at a glance.

import { activityChart, periods } from "./activity.js";
import { h } from "./dom.js";
import { counted, dateText, dayEdge, number } from "./format.js";
import { FILTERS } from "./route.js";
import { ask } from "./source.js";
import { nothingToShow } from "./states.js";
import { nameOf } from "./text.js";

async function load({ route, signal }) {
  const answer = await ask("overview", route.selection, { signal });
  if (!answer.first) return answer;
  const { unit, bars } = periods(answer.first, answer.last);
  const start = bars.slice(1).map(({ since }) => dayEdge(since));
  const { counts } = await ask("activity", { ...route.selection, start }, { signal });
  return { ...answer, activity: { unit, bars, counts } };
}

function panel(kind, title, aside, ...body) {
  return h(`section.panel.${kind}`, { "aria-label": title }, h("h2", {}, title, aside && h("span.faint", {}, aside)), body);
}

function ranking(route, kind, title, { top, distinct }) {
  const items = top.map(([value, count]) => {
    const href = route.to("timeline", { [kind]: [...new Set([...route.list(kind), value])] }, FILTERS);
    return h("li", {}, h("a", { href, title: value, "--share": count / top[0][1] }, h("bdi", {}, value), h("span.count", {}, number(count))));
  });
  const aside = distinct > top.length && `${top.length} of ${number(distinct)}`;
  return panel(`top-${kind}`, title, aside, top.length ? h("ol.ranking", {}, items) : h("p.faint", {}, "None recorded."));
}

function unsolved(route, { open, openEntries }) {
  const items = openEntries.map((entry) =>
    h("li", { "data-id": entry.id }, h("a.opens", { href: route.entry(entry.id), dir: "auto" }, nameOf(entry)), h("span.faint", {}, dateText(entry.time))));
  return panel(
    "problems",
    "Problems without a solution",
    open > items.length && h("a", { href: route.to("timeline", { open: "1" }, FILTERS) }, `See all ${number(open)}`),
    open ? h("ul", {}, items) : h("p.faint", {}, "None: every entry has a solution, of its own or in a linked effect."),
  );
}

function tile(count, one, many, href) {
  return h(href ? "a.tile.panel" : "div.tile.panel", { href }, h("strong", {}, number(count)), " ", h("span", {}, count === 1 ? one : many));
}

function draw(answer, { route }) {
  if (!answer.matching) return nothingToShow(route, answer);
  const { activity, undated } = answer;
  const span = activity && [...new Set([dateText(answer.first), dateText(answer.last)])].join(" to ");
  const about = [activity && `${span}, by ${activity.unit}`, undated && `${counted(undated, "entry", "entries")} without a date`];
  return h(
    "div.overview",
    {},
    h("h1.unseen", {}, "Overview"),
    h(
      "div.tiles",
      {},
      tile(answer.matching, "entry", "entries", route.to("timeline", {}, FILTERS)),
      tile(answer.open, "unsolved", "unsolved", route.to("timeline", { open: "1" }, FILTERS)),
      tile(answer.file.distinct, "file", "files"),
      tile(answer.agent.distinct, "agent", "agents"),
    ),
    panel("activity", "Activity", about.filter(Boolean).join("; "), activity && activityChart(route, activity, FILTERS)),
    ranking(route, "tag", "Top tags", answer.tag),
    ranking(route, "file", "Top files", answer.file),
    unsolved(route, answer),
    ranking(route, "agent", "Agents", answer.agent),
  );
}

export const overview = { load, draw, shown: (answer) => answer.matching };
