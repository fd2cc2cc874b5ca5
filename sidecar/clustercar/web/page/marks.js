// A hit's text with the sought phrases marked: a passage of it, and all of it on request.

import { button, el, fill } from "./dom.js";
import { areAlike, wordsOf } from "./words.js";

const PASSAGE = 280;
const LEAD = 60;
const LONGEST = 20_000;

const isTelling = ({ stem }) => !/^([a-z]{1,2}|the|and|for)$/.test(stem);

/** What to mark for a group: any of its phrases, or else a word of the first that `query` lacks. */
export function soughtFor(phrases, style, query = "") {
  const split = phrases.map(wordsOf).filter((words) => words.length);
  const isNew = (word) => !wordsOf(query).some((each) => areAlike(each, word));
  const single = (split[0] ?? []).filter((word) => word.stem.length > 2 && isTelling(word) && isNew(word));
  return [...split.sort((a, b) => b.length - a.length), ...single.map((word) => [word])].map((words) => ({ words, style }));
}

/** The words of a query are set in bold. */
export const soughtWords = (query) => wordsOf(query).filter(isTelling).map((word) => ({ words: [word] }));

function placesIn(text, sought) {
  const words = wordsOf(text);
  const places = [];
  for (let at = 0; at < words.length; at += 1) {
    const found = sought.find((each) => each.words.every((word, next) => words[at + next] && areAlike(word, words[at + next])));
    if (!found) continue;
    places.push({ start: words[at].start, end: words[at + found.words.length - 1].end, style: found.style });
    at += found.words.length - 1;
  }
  return places;
}

function marked(text, places, start, end) {
  const parts = [];
  let at = start;
  for (const place of places.filter((each) => each.start >= start && each.end <= end)) {
    const found = text.slice(place.start, place.end);
    parts.push(text.slice(at, place.start), place.style ? el("mark", { style: place.style }, found) : el("strong", {}, found));
    at = place.end;
  }
  return [start > 0 && "… ", ...parts, text.slice(at, end), end < text.length && " …"];
}

/** The space at or before `place`, unless the text has none nearby. */
function breakAt(text, place) {
  const space = text.lastIndexOf(" ", place);
  return space >= 0 && place - space < 40 ? space : place;
}

export function passage(tag, text, sought) {
  const places = placesIn(text.slice(0, LONGEST), sought);
  const element = el(tag, { dir: "auto" });
  if (text.length <= PASSAGE + LEAD) return fill(element, marked(text, places, 0, text.length));
  const first = (places.find((place) => place.style) ?? places[0])?.start ?? 0;
  const start = first > PASSAGE / 2 ? breakAt(text, first - LEAD) : 0;
  const end = start + PASSAGE < text.length ? breakAt(text, start + PASSAGE) : text.length;
  const draw = (isWhole) => fill(element,
    isWhole ? marked(text, places, 0, text.length) : marked(text, places, start, end),
    button(isWhole ? "Show less" : "Read on", () => draw(!isWhole), { "data-key": "more", "aria-expanded": isWhole }, ".quiet.inline"));
  return draw(false);
}
