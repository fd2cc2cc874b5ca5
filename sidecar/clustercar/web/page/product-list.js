// The list of products, its search, and the ticked ones that are to be merged.

import { change, current, pager, skipped, step } from "./address.js";
import { get } from "./api.js";
import { MOST_NAMED } from "./corrections.js";
import { button, count, el, empty, fill, form, isNarrow, meter, muted, select, warning } from "./dom.js";
import { arrowed } from "./keys.js";
import { panel } from "./loading.js";

const PAGE = 25;
const DEPTH = 1000;
const TYPING_MILLISECONDS = 300;
const ORDERS = [["size", "Largest first"], ["weakest", "Weakest first"]];

/** The parts of the address that belong to the open product. */
export const PRODUCT_CLOSED = { product: null, rows: null, offer: null, other: null };

export function productList(index, edits, mayCorrect, onOpen) {
  const text = el("input.grow", {
    type: "search", maxlength: 512, placeholder: "Words, part of a code, or an id",
    "aria-label": "Find products", "data-shortcut": "/", oninput: typed,
  });
  const order = select(ORDERS, "size", { "aria-label": "Order", onchange: () => ask() });
  const rows = panel(el("div.rows"), page);
  const tray = el("div.tray", { role: "group", "aria-label": "Ticked products" });
  const ticked = new Map();
  let listed = [];
  let timer;
  let filter;
  let opened;

  function typed() {
    clearTimeout(timer);
    // Back passes over the letters of one search.
    timer = setTimeout(() => text.isConnected && ask({ replace: Boolean(filter && text.value) }), TYPING_MILLISECONDS);
  }

  function ask(options) {
    clearTimeout(timer);
    const wanted = { filter: text.value.trim(), order: order.value === "weakest" && "weakest" };
    if (wanted.filter === filter && Boolean(wanted.order) === (current().order === "weakest")) return;
    change({ ...wanted, page: null, ...PRODUCT_CLOSED }, options);
  }

  async function page(asked, isWanted) {
    const { products, more, approximate } = await get("products", { index, ...asked, size: PAGE });
    if (isWanted()) listed = products.map(({ id }) => id);
    if (!products.length && !asked.from) return nothing(asked);
    const items = products.map(row);
    const toTop = () => {
      rows.element.scrollTo(0, 0);
      text.scrollIntoView({ block: "nearest" });
    };
    return [
      arrowed(el("ol.products", {}, items), items[listed.indexOf(current().product)]),
      pager("page", { from: asked.from, size: PAGE, shown: products.length, more, then: toTop }),
      approximate && el("p.muted", {}, "The order is approximate."),
    ];
  }

  const row = ({ id, label, offers, weakest_score: score, mark }) => el("li", {},
    mayCorrect() && el("input", {
      type: "checkbox", checked: ticked.has(id), value: id, "aria-label": `Select ${label}`, "data-key": `tick ${id}`,
      onchange: (event) => tick(id, event.target.checked && (label || id)),
    }),
    step({ ...PRODUCT_CLOSED, product: id }, { "data-key": id, "aria-current": id === current().product, then: onOpen },
      el("span.name", {}, label || "No title", mark && el("span.tag.joins", {}, "right")),
      muted(count(offers, "offer")),
      el("span", { title: "The weakest score among its offers" }, offers > 1 && meter(score))));

  function tick(id, label) {
    if (label) ticked.set(id, label);
    else ticked.delete(id);
    drawTicks();
  }

  function untick(ids) {
    for (const id of ids) ticked.delete(id);
    drawTicks();
  }

  function drawTicks() {
    for (const box of rows.element.querySelectorAll("input")) box.checked = ticked.has(box.value);
    const ids = [...ticked.keys()];
    const chip = ([id, label]) => el("li", {},
      step({ ...PRODUCT_CLOSED, product: id }, { then: onOpen }, label),
      button("×", () => untick([id]), { "aria-label": `Untick ${label}` }, ".quiet"));
    const isPossible = ids.length > 1 && ids.length <= MOST_NAMED;
    fill(tray, ids.length > 0 && [
      el("div.row", {},
        isPossible && button(`Merge ${ids.length} products`, () => edits.merge(ids, () => untick(ids), new Map(ticked)), {}, ".primary"),
        ids.length === 1 && muted("Tick another to merge. Ticks survive a new search."),
        ids.length > MOST_NAMED && warning(`At most ${MOST_NAMED} products can be merged at once.`),
        button("Clear", () => untick(ids), {}, ".quiet")),
      el("ul", {}, [...ticked].map(chip)),
    ]);
  }

  async function sync() {
    const asked = current();
    // What is being typed is left alone.
    if ((asked.filter ?? "") !== filter && (asked.filter ?? "") !== text.value.trim()) text.value = asked.filter ?? "";
    filter = asked.filter ?? "";
    order.value = asked.order === "weakest" ? "weakest" : "size";
    await rows.show({ q: filter, order: order.value, from: skipped("page", PAGE, DEPTH) });
    const { product } = current();
    for (const each of rows.element.querySelectorAll("li > a")) {
      each.setAttribute("aria-current", each.dataset.key === product);
      // On a phone the list comes back where the product that was just closed stands.
      if (product === opened || each.dataset.key !== (product ?? opened)) continue;
      each.scrollIntoView({ block: product ? "nearest" : "center" });
      if (!product && isNarrow()) each.focus({ preventScroll: true });
    }
    opened = product;
  }

  return {
    element: el("section.list", { "aria-label": "Products" }, form(".row", ask, text, order), rows.element, tray),
    sync,
    reload: rows.reload,
    placeOf: (id) => listed.indexOf(id),
    productAt: (place) => listed[Math.min(place, listed.length - 1)],
  };
}

function nothing({ q, order }) {
  if (q) return empty(`No product matches “${q}”`, "Every word must stand in one offer's title, unless it is an id.");
  if (order === "weakest") return empty("Nothing to check", "Every product has one offer, or is marked as right.");
  return empty("No products yet", "A run gives them to the offers that the index holds.");
}
