// Finds a group's phrases in the text of a hit.

import { el } from "./dom.js";

const SPACELESS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = "[\\p{L}\\p{M}\\p{N}]";
const SNIPPET = 260;

/** A long word may take any short ending. A short one takes only a plural: "car" is not "care". */
function withEndings(word) {
  const stem = word.length > 3 ? word.replace(/s$/i, "") : word;
  return stem.length > 5 ? `${stem}\\p{L}{0,2}` : `${stem}s?`;
}

/** Any of the phrases, or else a word of the first. */
export function patternOf(phrases) {
  const split = phrases.map((phrase) => phrase.match(new RegExp(`${LETTER}+`, "gu")) ?? []);
  const words = (split[0] ?? []).filter((word) => word.length > 3).map((word) => [word]);
  const choices = [...split, ...words].filter((parts) => parts.length).map((parts) => {
    if (SPACELESS.test(parts.join(""))) return parts.join("\\s*");
    const loose = parts.map(withEndings);
    return `(?<!${LETTER})${loose.join("[\\s\\p{P}]{0,3}")}(?!${LETTER})`;
  });
  return new RegExp(choices.sort((a, b) => b.length - a.length).join("|") || "(?!)", "giu");
}

/** The part of `text` around its first phrase, as strings and marks in each group's colour. */
export function marked(text, groups) {
  const found = groups
    .flatMap((group) => [...text.matchAll(group.pattern)].map((match) => ({ match, group })))
    .sort((a, b) => a.match.index - b.match.index);
  const first = found[0]?.match.index ?? 0;
  let at = text.length > SNIPPET && first > SNIPPET / 2 ? text.lastIndexOf(" ", first - 40) + 1 : 0;
  if (first - at > SNIPPET / 2 && text.length > SNIPPET) at = first;
  const end = at + SNIPPET;
  const parts = at ? ["… "] : [];
  for (const { match, group } of found) {
    if (match.index < at || match.index >= end) continue;
    parts.push(text.slice(at, match.index), el("mark", { style: group.style }, match[0]));
    at = match.index + match[0].length;
  }
  return [...parts, text.slice(at, Math.max(at, end)), text.length > Math.max(at, end) && " …"];
}
