// Two offers side by side, with what differs marked.

import { link } from "./address.js";
import { nameOf } from "./corrections.js";
import { count, el, muted } from "./dom.js";
import { labelOf } from "./labels.js";
import { folded } from "./words.js";

// Letters and digits are parted, so that "64GB" and "64 gb" agree.
const PARTS = /(\p{N}+(?:[.,]\p{N}+)?|[\p{sc=Han}\p{sc=Hiragana}]|[\p{L}\p{M}]+|\+)/u;
const FIRST = ["price_field", "merchant_field", "brand_field"];

const comparable = (part) => folded(part).replace(",", ".");
const partsOf = (text) => text.split(PARTS).filter((_, place) => place % 2).map(comparable);

/** `text`, with a mark on each run of what `other` lacks. Two words may stand there as one. */
function withDifferences(text, other) {
  const joined = (parts) => parts.slice(1).map((part, place) => parts[place] + part);
  const [ours, theirs] = [partsOf(text), partsOf(other)];
  const known = new Set([...theirs, ...joined(theirs).filter((word) => !/\d/.test(word))]);
  const isShared = (place) => known.has(ours[place])
    || [place - 1, place].some((first) => !/\d/.test(joined(ours)[first] ?? "0") && known.has(joined(ours)[first]));
  const pieces = text.split(PARTS);
  const differs = (at) => (at % 2 ? !isShared((at - 1) / 2) : at > 0 && at < pieces.length - 1 && differs(at - 1) && differs(at + 1));
  const runs = [];
  pieces.forEach((piece, at) => {
    if (runs.at(-1)?.differs === differs(at)) runs.at(-1).text += piece;
    else runs.push({ differs: differs(at), text: piece });
  });
  return runs.map((run) => (run.differs ? el("mark", {}, run.text) : run.text));
}

function priceGap(sides, field, currency) {
  const [one, other] = sides.map(({ fields }) => Number(fields[field]));
  const isComparable = one > 0 && other > 0 && sides[0].fields[currency] === sides[1].fields[currency];
  const gap = Math.round(100 * (Math.max(one, other) / Math.min(one, other) - 1));
  return isComparable && gap > 0 ? { dearer: sides[Number(other > one)], text: ` +${gap}%` } : {};
}

export function pairTable(index, { offer, other }, columns) {
  const sides = [offer, other];
  const facing = (side) => (side === offer ? other : offer);
  const row = (name, cell, kind = "") => el(`tr${kind}`, {}, el("th", { scope: "row" }, name), sides.map((side) => el("td", {}, cell(side))));
  const currency = Object.keys(columns).find((field) => columns[field] === "currency_field");

  function fieldRow([field, setting]) {
    const isOneOfSeveral = ["attribute_field", "identifier_field"].includes(setting);
    const gap = setting === "price_field" ? priceGap(sides, field, currency) : {};
    return row(isOneOfSeveral ? field : labelOf(setting), (side) => {
      const [value, theirs] = [side.fields[field], facing(side).fields[field]];
      if (!value) return muted("–");
      if (setting === "price_field") return [`${value} ${side.fields[currency] ?? ""}`.trim(), gap.dearer === side && muted(gap.text)];
      return setting === "merchant_field" || !theirs ? value : withDifferences(value, theirs);
    });
  }

  const rank = ([, setting]) => (FIRST.includes(setting) ? FIRST.indexOf(setting) : FIRST.length);
  const fields = Object.entries(columns).filter(([field]) => field !== currency).sort((a, b) => rank(a) - rank(b));
  const productOf = (side) => [
    link({ index, product: side.product.id, offer: nameOf(side), other: nameOf(facing(side)) }, count(side.product.offers, "offer")),
    el("ul.muted", {}, side.fellows.map((title) => el("li", {}, title))),
  ];
  return el("table.sides", {}, el("tbody", {},
    row("Title", (side) => withDifferences(side.title, facing(side).title), ".titles"),
    fields.map(fieldRow),
    row("Its product", productOf)));
}
