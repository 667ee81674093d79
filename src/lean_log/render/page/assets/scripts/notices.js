// Messages above the view, one for each topic.

import { fill, h } from "./dom.js";

export const notices = h("div.notices", { role: "status" });
const shown = new Map();

/** With no content, the topic's message goes. `tone` is "info", "warning" or "error". */
export function notify(topic, tone, ...content) {
  const notice = h("div.notice", { class: tone }, content);
  if (shown.get(topic)?.textContent === notice.textContent) return;
  shown.set(topic, notice);
  fill(notices, [...shown.values()].filter((each) => each.firstChild));
}

/** The first of several messages, with the others a click away. */
export function folded([first, ...others]) {
  if (!others.length) return first;
  return h("details", {}, h("summary", {}, first, h("strong", {}, " (and more)")), h("ul", {}, others.map((note) => h("li", {}, note))));
}
