// Whether two words are forms of one, roughly and in any language.

const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{N}+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+/gu;
const PLAIN_LETTERS = { ı: "i", ł: "l", ø: "o", đ: "d", ß: "ss" };
const SHORTEST_STEM = 5;
const LONGEST_ENDING = 4;

export function folded(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[ıłøđß]/g, (letter) => PLAIN_LETTERS[letter]);
}

/** A short word loses only an English ending: "car" is not "care". */
function stemOf(word) {
  return folded(word)
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=ss|[sc]h|x)es$|(?<=..[^s])s$|(?<=....)(?:ing|ed)$/, "");
}

export function wordsOf(text) {
  return [...text.matchAll(WORD)].map((found) => ({ stem: stemOf(found[0]), start: found.index, end: found.index + found[0].length }));
}

export function areAlike({ stem: one }, { stem: other }) {
  if (one === other) return true;
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared += 1;
  const [shorter, longer] = [Math.min(one.length, other.length), Math.max(one.length, other.length)];
  return shared >= SHORTEST_STEM && !/\d/.test(one) && shorter - shared <= 1 && longer - shared <= LONGEST_ENDING;
}
