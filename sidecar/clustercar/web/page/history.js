// The corrections, marks and verdicts in force, newest first.

import { pager, skipped, step } from "./address.js";
import { get } from "./api.js";
import { button, el, empty, moment, muted } from "./dom.js";
import { panel } from "./loading.js";
import { PRODUCT_CLOSED } from "./product-list.js";

const PAGE = 20;
const MOST_OFFERS_SHOWN = 5;
const DONE = { merge: "Merged", split: "Split off", mark: "Marked as right", same: "Judged the same", different: "Judged different" };

export function historyList(index, edits, onOpen) {
  const offerLine = ({ _id: id, title, product }) => el("li", { title: id }, product
    ? step({ ...PRODUCT_CLOSED, product }, { then: onOpen }, title ?? id)
    : muted(title ?? `${id}, which has left the index`));

  const row = ({ id, kind, verdict, created, offers, lapsed }) => el("li", {},
    el("div.row", {},
      el("strong", {}, lapsed ? "Marked as right before its offers changed" : DONE[verdict ?? kind]),
      el("span.muted.grow", {}, moment(created), " ", el("code", {}, id)),
      button("Undo", () => edits.undo(id), { "data-key": id }, ".quiet")),
    el("ul", {}, offers.slice(0, MOST_OFFERS_SHOWN).map(offerLine)),
    offers.length > MOST_OFFERS_SHOWN && muted(`and ${offers.length - MOST_OFFERS_SHOWN} more`));

  const rows = panel(el("section.rows", { "aria-label": "Corrections" }), async (from) => {
    const { corrections, total } = await get("corrections", { index, from, size: PAGE });
    if (!total) return empty("No corrections yet", "Merges, splits, marks and verdicts are listed here, and bind every later run.");
    return [
      el("ul.corrections", {}, corrections.map(row)),
      pager("older", { from, size: PAGE, shown: corrections.length, total, more: from + PAGE < total }),
    ];
  });
  return { element: rows.element, sync: () => rows.show(skipped("older", PAGE, 1e6)), reload: rows.reload };
}
