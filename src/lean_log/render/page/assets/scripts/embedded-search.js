// An exported page has no SQLite, so it follows recall/search.py by itself: BM25, then substrings, then the
// closest entries. It knows no synonyms and corrects no typos.

import { bare, isUnspaced, partsOf, stem, wordsOf } from "./words.js";

const CLOSEST = 10;
// For the name, the tags, the problem, the other fields, and the parts of identifiers.
const WEIGHTS = [3, 1.5, 1.5, 1, 1];
const [SATURATION, LENGTH_SHARE] = [1.2, 0.75];

/** With a space of its own on each side, a word or a phrase is found whole by a plain text search. */
const padded = (words) => ` ${words.join("  ")} `;

function textOf(parts = []) {
  const code = (lines) => lines.map((line) => line.map(([, text]) => text).join("")).join("\n");
  return parts.map(([kind, text, lines]) => (lines ? code(lines) : kind === "prose" ? text : "")).join("");
}

function indexed(entry) {
  const { problem, cause, solution, action } = { ...entry.text, ...entry.fullText };
  const rest = [...[cause, solution, action, ...entry.extra.map(([, parts]) => parts)].map(textOf), ...entry.files, ...entry.tech, entry.model, entry.agent];
  const fields = [entry.name, entry.tags.join(" "), textOf(problem), rest.join("\n")];
  const text = fields.join("\n");
  const stems = [...fields, partsOf(text)].map((field) => wordsOf(field).map(stem));
  return { entry, stems: stems.map(padded), length: stems.flat().length, text: bare(text) };
}

/** For each entry that holds any of the terms: its score, and the terms it holds. Best first. */
function ranked(documents, terms) {
  const usualLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  const hits = new Map();
  for (const term of terms) {
    const holding = documents.filter(({ stems }) => stems.some((field) => field.includes(term)));
    const rarity = Math.max(1e-6, Math.log((documents.length - holding.length + 0.5) / (holding.length + 0.5)));
    for (const { entry, stems, length } of holding) {
      const weight = stems.reduce((sum, field, at) => sum + (field.split(term).length - 1) * WEIGHTS[at], 0);
      const share = weight / (weight + SATURATION * (1 - LENGTH_SHARE + (LENGTH_SHARE * length) / usualLength));
      const { score, held } = hits.get(entry) ?? { score: 0, held: [] };
      hits.set(entry, { entry, score: score + rarity * share, held: [...held, term] });
    }
  }
  return [...hits.values()].sort((a, b) => b.score - a.score || b.entry.index - a.entry.index);
}

export function searcher(entries) {
  let documents;
  return (query, allowed) => {
    documents ??= entries.map(indexed).sort((a, b) => b.entry.index - a.entry.index);
    const [words, typed, isAllowed] = [wordsOf(query).map(stem), bare(query), new Set(allowed)];
    const terms = [...new Set(words)].map((word) => (isUnspaced(word) ? word : padded([word])));
    const best = (wanted) => ranked(documents, wanted).filter(({ entry }) => isAllowed.has(entry));
    // The first word and the phrase as typed count extra.
    const extra = words.length > 1 ? [terms[0], padded(words)] : [];
    const whole = best([...terms, ...extra]).filter(({ held }) => terms.every((term) => held.includes(term)));
    const holding = documents.filter(({ entry, text }) => isAllowed.has(entry) && text.includes(typed));
    const found = [...new Set([...whole, ...holding].map(({ entry }) => entry))];
    if (found.length) return { found, areClosest: false };
    // A longer word may be the start of one, as it is while it is being typed.
    const closest = best(terms.map((term) => (term.trim().length > 3 ? term.trimEnd() : term))).slice(0, CLOSEST);
    return { found: closest.map(({ entry }) => entry), areClosest: closest.length > 0 };
  };
}
