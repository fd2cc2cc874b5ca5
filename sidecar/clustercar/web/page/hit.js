// One hit of a search, or one document of a topic.

import { link } from "./address.js";
import { count, el } from "./dom.js";
import { passage } from "./marks.js";
import { plain } from "./plain.js";

/** `sought` is what to mark in its text, and `groups` are those to name under it. */
export function hitRow(index, hit, fields, { sought = [], groups = [] }) {
  const [title, ...rest] = fields.map((field) => plain(hit.fields?.[field]?.join(" · ") ?? "")).filter(Boolean);
  const product = hit.product?.id;
  return el("li", {},
    passage("h3", title ?? hit._id, sought),
    rest.map((text) => passage("p", text, sought)),
    el("div.row.tags", {},
      groups.map((group) => el("span.tag.hued", { style: group.style }, group.label)),
      product && link({ index, product }, count(hit.product.offers, "offer"))));
}
