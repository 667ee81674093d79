// Shows the view that the address names.
//
// A view has `load(context)`, which fetches an answer, and `draw(answer, context)`, which builds its element.
// A list also says how many entries it has `shown`.

import { fill, h } from "./dom.js";
import { listenForDrops } from "./drop.js";
import { entryView } from "./entry.js";
import { graph } from "./graph.js";
import { header, showLogName, updateHeader } from "./header.js";
import { listenForKeys } from "./keys.js";
import { watchLog } from "./live.js";
import { folded, notices, notify } from "./notices.js";
import { overview } from "./overview.js";
import { placeNow, returnTo, watchForArrivals } from "./place.js";
import { Refusal } from "./refusal.js";
import { Route, currentRoute, go } from "./route.js";
import { isExport } from "./source.js";
import { failure } from "./states.js";
import { sentence } from "./text.js";
import { restoreTheme } from "./theme.js";
import { timeline } from "./timeline.js";
import { toolbar, updateToolbar } from "./toolbar.js";

const VIEWS = new Map(Object.entries({ timeline, entry: entryView, graph, overview }));
const main = h("main");
// What each address looked like when it was left: its scroll position, its zoom, its open files.
const memories = new Map();
let listRoute = new Route("");
let onScreen = null;
let loading = null;

const contentOf = (answer) => JSON.stringify({ ...answer, version: null, log: null });

function showLog(route, log) {
  const isDropped = Boolean(log && route.get("dropped"));
  if (log) showLogName(log.name);
  notify("dropped", "info", isDropped && [h("span", {}, `Showing ${log.name}, held in memory only.`), h("a", { href: "#/timeline" }, "Back to your log")]);
  notify("notes", "warning", log?.notes.length > 0 && folded(log.notes));
}

/** `place` is where to put the reader. Without it this is a refresh, and they stay where they are. */
async function render(route, memory, place) {
  loading?.abort();
  const life = (loading = new AbortController());
  const view = VIEWS.get(route.view);
  const screen = { route, memory, life, answer: null };
  const recount = () => updateToolbar(route, screen.answer, screen.answer ? view.shown?.(screen.answer) : undefined);
  const afterwards = [];
  const context = { route, memory, signal: life.signal, cameFrom: listRoute, refresh, recount, whenShown: (task) => afterwards.push(task) };
  let element;
  main.ariaBusy = Boolean(place);
  try {
    if (!view) throw new Refusal(`there is no view called '${route.view}'`, "choose one above");
    screen.answer = await view.load(context);
    if (life.signal.aborted) return;
    if (!place && onScreen.answer && contentOf(screen.answer) === contentOf(onScreen.answer)) {
      // Leaving the page alone keeps the reader's selection.
      Object.assign(onScreen.answer, screen.answer);
      loading = null;
      showLog(route, screen.answer.log);
      recount();
      return;
    }
    element = view.draw(screen.answer, context);
  } catch (error) {
    if (life.signal.aborted) return;
    Object.assign(screen, { answer: null, isOffline: error.isOffline });
    element = failure(route, error);
  }
  const [kept, flashArrivals] = [place ?? placeNow(), !place && watchForArrivals()];
  onScreen?.life.abort();
  [onScreen, loading] = [screen, null];
  document.body.dataset.view = route.view;
  fill(main, element).ariaBusy = false;
  showLog(route, screen.answer?.log);
  recount();
  const title = (screen.answer && view.title?.(screen.answer)) || sentence(route.view);
  document.title = [title, screen.answer?.log.name, "l-log"].filter(Boolean).join(" · ");
  returnTo(kept);
  if (flashArrivals) flashArrivals();
  if (place && !place.scroll && route.get("at") === "diff") main.querySelector(".diff")?.scrollIntoView();
  for (const task of afterwards) task();
}

async function refresh() {
  if (!loading) await render(onScreen.route, onScreen.memory);
}

function navigate() {
  const route = currentRoute();
  if (onScreen) onScreen.memory.place = placeNow();
  const isReturn = history.state === "seen" || (onScreen?.route.view === "entry" && route.hash === listRoute.hash);
  history.replaceState("seen", "");
  if (!isReturn || !memories.has(route.hash)) memories.set(route.hash, {});
  if (route.view !== "entry" && VIEWS.has(route.view)) listRoute = route;
  else if (route.get("dropped") !== listRoute.get("dropped")) listRoute = new Route(route.to("timeline"));
  updateHeader(route, listRoute);
  const memory = memories.get(route.hash);
  render(route, memory, memory.place ?? { scroll: 0 });
}

let lastSeen = null;

async function onVersion(version) {
  if (!onScreen || loading) return;
  const known = onScreen.answer?.version ?? lastSeen;
  const isCurrent = known === "dropped" || known === version;
  lastSeen = version;
  if (!isCurrent || onScreen.isOffline) await refresh();
}

restoreTheme();
history.scrollRestoration = "manual";
document.body.append(header, h("div.page", {}, notices, toolbar, main));
addEventListener("hashchange", navigate);
listenForKeys((id) => go(currentRoute().to("graph", { focus: id }, ["inferred", "depth"])));
listenForDrops();
navigate();
if (!isExport) watchLog(onVersion);
