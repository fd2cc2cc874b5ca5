// The products view: the overview, the list, one product's offers, and corrections.

import { current, follow, href, remember } from "./address.js";
import { get } from "./api.js";
import { corrections } from "./corrections.js";
import { button, count, el, empty, fill, form, load, meter } from "./dom.js";
import { jobCard } from "./job.js";
import { figures, histogram } from "./overview.js";
import { showProduct } from "./product.js";

const PAGE = 12;
// An explanation reads a whole partition, so in a larger catalogue it waits to be asked for.
const EXPLAINED_AT_ONCE = 50_000;

export async function productsView(index) {
  const about = await get("fields", { index });
  const [counts, sizes] = [el("section.card"), el("section.card")];
  const detail = el("div.stack", { tabindex: -1 });
  const edits = corrections(index, (product) => refresh(product));
  const list = productList(index, edits, open);
  let overview;
  const explainsAtOnce = () =>
    overview.then(({ offers }) => about.settings && offers <= EXPLAINED_AT_ONCE, () => false);

  function open(product, { move = false } = {}) {
    if (!product) return fill(detail);
    showProduct(detail, product, { index, edits, openProduct: list.choose, explainsAtOnce });
    // On a narrow screen the product stands below the list.
    if (move && detail.offsetTop > list.card.offsetTop) {
      detail.focus({ preventScroll: true });
      detail.scrollIntoView();
    }
  }

  async function refresh(product) {
    if (product !== undefined) remember({ product, offer: null });
    list.reload();
    edits.reload();
    await load(counts, async () => {
      const catalogue = await (overview = get("catalogue", { index }));
      fill(sizes, catalogue.products > 0 && histogram(catalogue));
      return figures(catalogue, about.settings);
    });
  }

  async function afterJob() {
    Object.assign(about, await get("fields", { index }));
    await refresh();
  }

  refresh();
  return [
    el("div.overview", {}, counts, sizes, jobCard(index, about, afterJob)),
    el("div.columns", {}, el("div.stack", {}, list.card, edits.card), detail),
  ];
}

function productList(index, edits, open) {
  const asked = current();
  const text = el("input.grow", {
    type: "search", value: asked.filter, "aria-label": "Find products", placeholder: "Title words or id",
  });
  const order = el("select", { "aria-label": "Order", onchange: restart },
    el("option", { value: "size" }, "Largest first"),
    el("option", { value: "weakest", selected: asked.order === "weakest" }, "Weakest first"));
  const [rows, merging] = [el("div"), el("div.row")];
  const ticked = new Set();
  let from = 0;
  let openId;

  function restart() {
    from = 0;
    remember({ filter: text.value, order: order.value, product: null, offer: null });
    reload();
  }

  function mark() {
    for (const row of rows.querySelectorAll("a")) row.setAttribute("aria-current", row.dataset.key === openId);
  }

  function choose(product) {
    openId = product;
    remember({ product, offer: null });
    mark();
    open(product, { move: true });
  }

  function tick(id, wanted) {
    if (wanted) ticked.add(id);
    else ticked.delete(id);
    const clear = () => {
      ticked.clear();
      for (const box of rows.querySelectorAll("input")) box.checked = false;
      fill(merging);
    };
    const merge = async () => (await edits.merge([...ticked])) && clear();
    fill(merging, ticked.size > 0 && [
      ticked.size > 1
        ? button(`Merge ${ticked.size} products`, merge, {}, ".primary")
        : el("span.muted", {}, "Tick another to merge"),
      button("Clear", clear, {}, ".quiet"),
    ]);
  }

  const row = ({ id, label, offers, weakest_score: score }) => el("li", {},
    el("input", {
      type: "checkbox", checked: ticked.has(id), "aria-label": `Select ${label}`,
      onchange: (event) => tick(id, event.target.checked),
    }),
    el("a", {
      href: href({ ...current(), product: id, offer: null }), onclick: follow(() => choose(id)),
      "data-key": id, "aria-current": id === openId,
    },
    el("span.name", {}, label || "No title"),
    el("span.muted", {}, count(offers, "offer")),
    el("span", { title: "The weakest score among its offers" }, meter(score))));

  function turn(pages) {
    from += pages * PAGE;
    reload({ keepOpen: true });
  }

  function reload({ keepOpen = false } = {}) {
    load(rows, async () => {
      const page = await get("products", { index, q: text.value.trim(), order: order.value, from, size: PAGE });
      if (!keepOpen) open((openId = current().product ?? page.products[0]?.id));
      if (!page.products.length && !from) return nothing(text.value.trim(), order.value);
      return [
        el("ol.products", {}, page.products.map(row)),
        el("div.row", {},
          button("Previous", () => turn(-1), { disabled: from === 0 }),
          button("Next", () => turn(1), { disabled: !page.more }),
          el("span.muted", {}, `${from + 1}–${from + page.products.length}`, page.approximate && ", in approximate order")),
      ];
    });
  }

  const card = el("section.card.list", { "aria-label": "Products" },
    el("header", {}, el("h2", {}, "Products"), merging), form(restart, text, order), rows);
  return { card, reload, choose };
}

function nothing(text, order) {
  if (text) return empty(`No product matches “${text}”`, "Every word must stand in one offer's title.");
  if (order === "weakest") return empty("No matches to judge", "No product has two offers yet.");
  return empty("No products yet", "Choose the field with the titles above, and press Cluster.");
}
