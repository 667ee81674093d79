// An entry's text: prose, highlighted code, and marks on the words being searched for.

import { h } from "./dom.js";
import { WORD, bare, isUnspaced, stem } from "./words.js";

export const LABELS = { problem: "Problem", cause: "Cause", solution: "Solution", action: "Action" };

export function pieces(line, mark = (text) => text) {
  return line.map(([kind, text]) => (kind ? h("span", { class: `code-${kind}` }, mark(text)) : mark(text)));
}

/** A function that marks the query's words in a text: in any form when whole, and as typed inside a longer word. */
export function marker(query) {
  const words = bare(query).match(WORD) ?? [];
  if (!words.length) return (text) => text;
  const stems = new Set(words.map(stem));
  const parts = words.filter((word) => word.length > 2 || isUnspaced(word)).sort((a, b) => b.length - a.length);
  // Words hold only letters and digits, so none acts as a pattern.
  const typed = new RegExp(`(${parts.join("|") || "(?!)"})`, "iu");
  const marked = (text) => h("mark", {}, text);
  const everyOther = (split, change) => split.map((part, place) => (place % 2 ? change(part) : part));
  const inWord = (word) => (stems.has(stem(bare(word))) ? marked(word) : everyOther(word.split(typed), marked));
  return (text) => everyOther(text.split(WORD), inWord);
}

export function richText(parts, mark = (text) => text) {
  return parts.map(([kind, text, lines], place) => {
    if (kind === "cut") return h("span.faint", {}, "…");
    if (kind === "prose") {
      // A block brings its own line breaks.
      const start = parts[place - 1]?.[0] === "block" ? text.trimStart() : text;
      return mark(parts[place + 1]?.[0] === "block" ? start.trimEnd() : start);
    }
    const code = h("code", { title: text || null }, lines.map((line, row) => [row > 0 && "\n", pieces(line, mark)]));
    return kind === "block" ? h("pre", {}, code) : code;
  });
}

export function story(text, mark) {
  const fields = Object.entries(LABELS).filter(([column]) => text[column]);
  return h(
    "dl.story",
    {},
    fields.map(([column, label]) => [
      h("dt", { class: column }, label),
      h("dd", { class: column, dir: "auto" }, richText(text[column], mark)),
    ]),
  );
}

export const nameOf = (entry) => entry.name || "(no name)";

/** Capitalises the library's messages, but not a file's name at their start. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z']*( |$))/, (letter) => letter.toUpperCase());
