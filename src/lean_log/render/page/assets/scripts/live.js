// Notices when the log changes, or the server stops.

import { notify } from "./notices.js";
import { ask } from "./source.js";

const EVERY = 1000;

/** Calls `onVersion` with the log's version every second while the page is in sight. */
export async function watchLog(onVersion) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, EVERY));
    if (document.hidden) continue;
    const answer = await ask("version").catch(() => null);
    notify("server", "warning", !answer && "The viewer's server has stopped, so this page may be out of date. Start it again with: l-log web");
    notify("indexing", "info", answer?.progress > 0 && `Indexing the log: ${Math.floor(answer.progress * 100)}%`);
    if (answer) onVersion(answer.version);
  }
}
