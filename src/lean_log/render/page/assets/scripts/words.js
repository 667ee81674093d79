// How text becomes search words in the page: a lighter form of recall/words.py.

export const WORD = /([\p{L}\p{N}\p{M}]+)/gu;
const HUMP = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const STRUCK = { đ: "d", ð: "d", ø: "o", ł: "l", ı: "i", æ: "ae", œ: "oe", ß: "ss" };

/** Lower case, without accents. */
export function bare(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
  return plain.replace(/[đðøłıæœß]/g, (letter) => STRUCK[letter]);
}

/** Without their endings, "retries", "retry" and "retried" are one word. */
export function stem(word) {
  if (!/^[a-z]{3,30}$/.test(word)) return word;
  return word
    .replace(/(?<=.[^s])s$/, "")
    .replace(/(?<=[aeiouy].*[^e])(ed|ing)$/, "")
    .replace(/(?<=....)(ation|ate?|ion)$/, "")
    .replace(/(?<=..)(ie|[eiy])$/, "")
    .replace(/(?<=..([^aeiou]))\1$/, "");
}

// C++, C# and F# would otherwise be bare letters.
const signsSpelled = (text) => text.replace(/\b([a-z])(\+\+|#)(?![a-z])/g, (_, letter, sign) => letter + (sign === "#" ? "sharp " : "plusplus "));

export const wordsOf = (text) => signsSpelled(bare(text)).match(WORD) ?? [];

/** The identifiers of a text, split into their parts. */
export function partsOf(text) {
  return (text.match(WORD) ?? []).map((word) => word.split(HUMP)).filter((parts) => parts.length > 1).flat().join(" ");
}

/** In a script written without spaces, a word can stand anywhere in a run of characters. */
export const isUnspaced = (word) => /[\u0e00-\u109f\u1780-\u17ff\u3040-\ud7af\u{20000}-\u{3134f}]/u.test(word);
