// Entries by day, fetched a page at a time as the reader scrolls.

import { card } from "./card.js";
import { h } from "./dom.js";
import { dateText, dayKey, weekdayText } from "./format.js";
import { ask } from "./source.js";
import { nothingToShow } from "./states.js";
import { marker } from "./text.js";

const PAGE = 30;
const LARGEST_PAGE = 1000;

function page(route, offset, limit, signal) {
  // While a large log is first indexed, the server can show its last rows and nothing else.
  const preview = !offset && !route.isFiltered && route.get("order") !== "oldest";
  return ask("entries", { ...route.selection, order: route.get("order"), offset, limit, preview }, { signal });
}

const hasMore = (answer) => answer.entries.length < answer.matching || answer.isCut;

/** As many entries as the reader had scrolled through. */
async function load({ route, memory, signal }) {
  const wanted = Math.max(memory.shown ?? 0, PAGE);
  const entries = [];
  for (;;) {
    const next = await page(route, entries.length, Math.min(wanted - entries.length, LARGEST_PAGE), signal);
    entries.push(...next.entries);
    const answer = { ...next, entries };
    if (entries.length >= wanted || !next.entries.length || !hasMore(answer)) return answer;
  }
}

function daySection(route, time) {
  const day = dayKey(time);
  const label = [h("strong", {}, dateText(time)), h("span", {}, weekdayText(time))];
  const href = route.with({ since: day, until: day });
  return h("section.day", { "data-day": day }, h("h2", {}, day ? h("a", { href, title: "Show only this day" }, label) : label), h("div.cards"));
}

function draw(answer, { route, memory, signal, refresh, recount }) {
  if (!answer.entries.length) return nothingToShow(route, answer);
  const mark = marker(route.get("q"));
  const days = h("div.days");
  const more = h("button.button.more", { type: "button", onclick: showMore }, "Show more");
  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "600px" });

  /** A bare date sorts as midnight UTC, so its day may lie above the last one. Ranked entries keep their order. */
  function sectionFor(time) {
    const day = dayKey(time);
    const isRanked = route.get("q").trim() && !["newest", "oldest"].includes(route.get("order"));
    const comesLater = (other) => !isRanked && (route.get("order") === "oldest" ? other > day : other < day);
    let above = days.lastChild;
    while (above && comesLater(above.dataset.day)) above = above.previousSibling;
    return above?.dataset.day === day ? above : days.insertBefore(daySection(route, time), above ? above.nextSibling : days.firstChild);
  }

  function append(entries) {
    for (const entry of entries) sectionFor(entry.time).lastChild.append(card(route, entry, mark));
    memory.shown = answer.entries.length;
    more.hidden = !hasMore(answer);
    // Observing afresh reports the button again if it is still in sight.
    nearEnd.disconnect();
    nearEnd.observe(more);
  }

  async function showMore() {
    if (more.disabled) return;
    more.disabled = true;
    const next = await page(route, answer.entries.length, PAGE, signal).catch(() => null);
    more.disabled = false;
    if (signal.aborted || !next) return;
    if (next.version !== answer.version) {
      // The log changed, so this page does not continue the ones above it.
      memory.shown += PAGE;
      refresh();
      return;
    }
    Object.assign(answer, next, { entries: [...answer.entries, ...next.entries] });
    append(next.entries);
    recount();
  }

  signal.addEventListener("abort", () => nearEnd.disconnect());
  append(answer.entries);
  return h("div.timeline", {}, h("h1.unseen", {}, "Timeline"), days, more);
}

export const timeline = { load, draw, shown: (answer) => answer.entries.length };
