// An exported page's answers, in the shapes of api.py. Its entries are stored newest first.

import { searcher } from "./embedded-search.js";
import { isDay } from "./format.js";
import { Refusal } from "./refusal.js";

const TOP = 8;
const fold = (text) => text.normalize("NFC").toLowerCase();
const cleanPath = (path) => path.replaceAll("\\", "/").replace(/^\.\//, "").replace(/\/+$/, "");
const items = (text) => fold(text).split(",").map((item) => item.trim());

function pathMatches(wanted, path) {
  const glob = wanted.split("*").map((part) => part.replace(/[^\w\s]/g, "\\$&")).join(".*");
  return `/${path}/`.includes(`/${wanted}/`) || (wanted.includes("*") && new RegExp(`^${glob}$`).test(path));
}

/** A function that gives the moment in the form of the stored time it is to be compared with. */
function moment(text) {
  const date = new Date(text);
  if (!/^\d{4}-/.test(text) || Number.isNaN(date.getTime())) {
    throw new Refusal(`'${text}' is not a date`, "write it like 2026-01-13");
  }
  const instant = date.toISOString();
  return (time) => (isDay(time) ? text.slice(0, 10) : instant);
}

function conditions(asked) {
  const bound = (name, isWithin) =>
    asked.getAll(name).map(moment).map((edge) => ({ time }) => time && isWithin(time, edge(time)));
  const holds = (name, values, matches) =>
    asked.getAll(name).map((text) => (entry) =>
      items(text).some((wanted) => values(entry).some((value) => matches(wanted, fold(value)))));
  return [
    ...holds("tag", (entry) => entry.tags, (wanted, tag) => wanted === tag),
    ...holds("file", (entry) => entry.files, (wanted, path) => pathMatches(cleanPath(wanted), cleanPath(path))),
    ...asked.getAll("agent").map((name) => (entry) => fold(entry.agent) === fold(name)),
    ...asked.getAll("open").map(() => (entry) => entry.isOpen),
    ...bound("since", (time, edge) => time >= edge),
    ...bound("until", (time, edge) => time <= edge),
  ];
}

function ranking(entries, values) {
  const counts = new Map();
  for (const entry of entries.toSorted((a, b) => a.index - b.index)) {
    for (const [key, spelled] of new Map(values(entry).filter(Boolean).map((value) => [fold(value), value]))) {
      counts.set(key, [spelled, (counts.get(key)?.[1] ?? 0) + 1]);
    }
  }
  const sorted = [...counts].sort(([a, [, m]], [b, [, n]]) => n - m || (a < b ? -1 : 1));
  return { distinct: counts.size, top: sorted.slice(0, TOP).map(([, counted]) => counted) };
}

/** The ids reached from `start` in one direction, each with its distance. */
function walk(start, edges, [from, to], depth, inferredDepth) {
  const distances = new Map([[start, 0]]);
  const leaving = Map.groupBy(edges, (edge) => edge[from]);
  for (const [id, distance] of distances) {
    for (const edge of distance < depth ? (leaving.get(id) ?? []) : []) {
      if (!distances.has(edge[to]) && (!edge[2] || distance < inferredDepth)) distances.set(edge[to], distance + 1);
    }
  }
  return [...distances];
}

export function embeddedAnswers({ name, entries, edges, missing }) {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const search = searcher(entries);
  const inTimeOrder = (chosen) => entries.filter(Set.prototype.has, new Set(chosen));
  const sliced = (list, asked) => list.slice(Number(asked.get("offset"))).slice(0, Number(asked.get("limit")));

  function named(reference) {
    const starting = entries.filter(({ id }) => reference.length >= 8 && id.startsWith(reference));
    const found =
      byId.get(reference) ??
      entries.find(({ index }) => String(index) === reference) ??
      (reference === "last" ? entries.toSorted((a, b) => b.index - a.index)[0] : null) ??
      (starting.length === 1 && starting[0]);
    if (!found) throw new Refusal(`no entry '${reference}' in this page`, "look for it in the whole log with: l-log web");
    return found;
  }

  function selected(asked, order = "newest") {
    const tests = conditions(asked);
    const allowed = entries.filter((entry) => tests.every((test) => test(entry)));
    const query = asked.get("q")?.trim();
    const { found, areClosest } = query ? search(query, allowed) : { found: allowed, areClosest: false };
    const sorted = order === "best" ? found : inTimeOrder(found);
    return { found: order === "oldest" ? sorted.reverse() : sorted, counts: { matching: found.length, areClosest } };
  }

  function neighbourhood(id, usable, asked) {
    const depth = Number(asked.get("depth"));
    const limit = Number(asked.get("limit"));
    const reached = [[1, 0], [0, 1]].flatMap((way) => walk(id, usable, way, depth || Infinity, depth || 1));
    const nearest = [...new Set(reached.sort((a, b) => a[1] - b[1]).map(([other]) => byId.get(other)))].filter(Boolean);
    const found = inTimeOrder(nearest.slice(0, limit));
    return { found, counts: { matching: found.length, isCut: nearest.length > limit } };
  }

  const answers = {
    entries(asked) {
      const { found, counts } = selected(asked, asked.get("order") ?? "best");
      return { ...counts, entries: sliced(found, asked) };
    },
    entry(asked) {
      const entry = named(asked.get("id") ?? "");
      const own = edges.filter(([cause, effect]) => cause === entry.id || effect === entry.id);
      const ends = [...new Set(own.flatMap((edge) => edge.slice(0, 2)))];
      const place = entries.indexOf(entry);
      const nodes = ends.map((id) => byId.get(id)).filter(Boolean);
      return { entry, nodes, edges: own, missing, newer: entries[place - 1]?.id, older: entries[place + 1]?.id };
    },
    diff: (asked) => named(asked.get("id")).diff,
    graph(asked) {
      const usable = edges.filter((edge) => !edge[2] || asked.get("inferred") !== "0");
      const focus = asked.get("focus") && named(asked.get("focus")).id;
      const { found, counts } = focus ? neighbourhood(focus, usable, asked) : selected(asked);
      const nodes = focus ? found : sliced(found, asked);
      const ids = new Set(nodes.map(({ id }) => id));
      return { ...counts, focus, nodes, missing, edges: usable.filter(([a, b]) => ids.has(a) || ids.has(b)) };
    },
    overview(asked) {
      const { found, counts } = selected(asked);
      const times = found.map(({ time }) => time).filter(Boolean);
      const unsolved = found.filter(({ isOpen }) => isOpen);
      return {
        ...counts,
        first: times.at(-1),
        last: times[0],
        undated: found.length - times.length,
        open: unsolved.length,
        openEntries: unsolved.slice(0, TOP),
        tag: ranking(found, (entry) => entry.tags),
        agent: ranking(found, (entry) => [entry.agent]),
        file: ranking(found, (entry) => entry.files.map(cleanPath)),
      };
    },
    activity(asked) {
      const starts = asked.getAll("start").map(moment);
      const counts = new Array(starts.length + 1).fill(0);
      for (const { time } of selected(asked).found) {
        if (time) counts[starts.findLastIndex((start) => start(time) <= time) + 1] += 1;
      }
      return { counts };
    },
  };
  const log = { name, total: entries.length, notes: [] };
  return (question, asked) => ({ ...answers[question](asked), log, version: "exported" });
}
