// The reader's place in a view: kept when its entries change, and when they come back to it.

import { all } from "./dom.js";

const entries = () => all("main [data-id]");
const find = (id) => entries().find((element) => element.dataset.id === id);

export function placeNow() {
  const focused = document.activeElement.closest("main [data-id]")?.dataset.id;
  // At the very top, new entries should push the old ones down.
  const anchor = scrollY > 0 && entries().find((element) => element.getBoundingClientRect().bottom > 0);
  return { scroll: scrollY, focused, anchor: anchor?.dataset?.id, top: anchor && anchor.getBoundingClientRect().top };
}

export function returnTo({ scroll, focused, anchor, top }) {
  const element = anchor && find(anchor);
  scrollTo(0, element ? scrollY + element.getBoundingClientRect().top - top : scroll);
  if (document.activeElement === document.body) find(focused)?.querySelector("a.opens").focus({ preventScroll: true });
}

/** Returns a function that flashes the entries that have appeared since this call. */
export function watchForArrivals() {
  const known = new Set(entries().map((element) => element.dataset.id));
  return () => {
    for (const element of entries()) element.classList.toggle("is-new", !known.has(element.dataset.id));
  };
}
