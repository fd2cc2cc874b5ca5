// One product's offers, and the explanation of the chosen one.

import { change, current, pager, skipped, step } from "./address.js";
import { get } from "./api.js";
import { MOST_NAMED, nameOf } from "./corrections.js";
import { button, card, count, el, fill, heading, meter, muted, warning } from "./dom.js";
import { explanation } from "./explanation.js";
import { arrowed } from "./keys.js";
import { panel } from "./loading.js";
import { PRODUCT_CLOSED } from "./product-list.js";

const PAGE = 50;
const DEPTH = 9800;

export function productDetail(index, edits, mayCorrect) {
  const offers = panel(card("Offers", ".product"), offersPage);
  const why = panel(card("Explanation"), explained);
  const back = step(PRODUCT_CLOSED, { class: "back" }, "← All products");
  const element = el("div.detail", {}, back, offers.element, why.element);
  const actions = el("div.row.actions");
  const ticked = new Set();
  let shown;

  async function offersPage({ product, from }, isWanted) {
    if (!product) return null;
    const loaded = await offersOf(index, product, from).catch((error) => ({ error }));
    if (!isWanted()) return null;
    if (loaded.product?.id !== shown?.product.id) ticked.clear();
    shown = loaded.error ? undefined : loaded;
    if (loaded.error) throw loaded.error;
    const { id, label, offers: total, mark } = shown.product;
    const size = shown.offers.length;
    drawActions();
    return [
      heading(label || "No title", muted(count(total, "offer")), el("code", {}, id), mayCorrect() && total > 1 && marking(mark)),
      id !== product && el("p.muted", {}, "The product ", el("code", {}, product), " has become part of this one."),
      shown.record && recordLine(shown.record),
      el("div.offers", {}, table()),
      pager("rows", { from, size: PAGE, shown: size, total, more: from + size < Math.min(total, DEPTH) }),
      actions,
    ];
  }

  function marking(mark) {
    const { product } = shown;
    return el("div.row.end", {}, mark
      ? [el("span.tag.joins", {}, "Marked as right"), button("Unmark", () => edits.undo(mark), {}, ".quiet")]
      : button("Mark as right", () => edits.mark(product), { title: "Teaches the model, and takes it off Weakest first until its offers change" }));
  }

  function table() {
    const others = shown.columns.filter((name) => !shown.title_fields.includes(name));
    const values = (offer, names) => names.flatMap((name) => offer.fields[name] ?? []).join(" · ");
    const unseen = (text) => mayCorrect() && el("th", {}, el("span.unseen", {}, text));

    function row(offer) {
      const [name, title] = [nameOf(offer), values(offer, shown.title_fields) || offer._id];
      const tick = (event) => {
        ticked[event.target.checked ? "add" : "delete"](name);
        drawActions();
      };
      return el("tr", { "data-offer": name },
        mayCorrect() && el("td.tick", {}, el("input", {
          type: "checkbox", checked: ticked.has(name), "aria-label": `Select ${title}`, "data-key": `tick ${name}`, onchange: tick,
        })),
        el("td.title", { title: name }, title),
        others.map((field) => el("td.muted", {}, values(offer, [field]))),
        el("td", {}, meter(offer.score)),
        mayCorrect() && el("td", {}, step({ offer: name, other: null }, { "data-key": name, then: showWhy }, "Why?")));
    }

    const headings = [shown.title_fields.join(", "), ...others, "score"].map((name) => el("th", {}, name));
    return el("table", {},
      el("thead", {}, el("tr", {}, unseen("Select"), headings, unseen("Explain"))),
      arrowed(el("tbody", {}, shown.offers.map(row))));
  }

  function drawActions() {
    if (!mayCorrect() || shown.product.offers < 2) return fill(actions);
    const names = [...ticked];
    const untick = () => names.forEach((name) => ticked.delete(name));
    const split = (text, apart, isPossible, title) =>
      button(text, () => edits.split(names, apart, untick), { "aria-disabled": !isPossible || names.length > MOST_NAMED, title });
    const compare = () => {
      change({ offer: names[0], other: names[1] });
      showWhy();
    };
    return fill(actions,
      split(names.length > 1 ? "Split off together" : "Split off", false, names.length > 0 && names.length < shown.product.offers, "They form one new product"),
      names.length > 1 && split("Split each apart", true, true, "Each becomes a product of its own"),
      button("Compare two", compare, { "aria-disabled": names.length !== 2 }),
      names.length > MOST_NAMED
        ? warning(`${names.length} are ticked, and at most ${MOST_NAMED} can be split off at once.`)
        : muted(names.length ? `${names.length} ticked` : "Tick the offers that do not belong here."));
  }

  async function explained({ id, other }) {
    if (!id) return null;
    const found = await get("explain", { index, id, other });
    const rival = found.runner_up;
    return explanation(found, rival && [
      step({ offer: id, other: rival.id }, { "data-key": "compare", then: showWhy }, "Compare"),
      step({ ...PRODUCT_CLOSED, product: rival.id }, { then: focus }, "Open"),
      button("Merge", () => edits.merge([found.offer.product.id, rival.id]), {}, ".quiet"),
    ]);
  }

  function chosenOffer() {
    if (!mayCorrect() || !current().product || !shown) return undefined;
    return current().offer ?? (shown.offers[0] && nameOf(shown.offers[0]));
  }

  async function explainChosen() {
    const id = chosenOffer();
    for (const row of offers.element.querySelectorAll("tbody tr")) row.classList.toggle("chosen", row.dataset.offer === id);
    await why.show({ id, other: current().other });
  }

  async function sync() {
    const isFirst = !shown;
    await offers.show({ product: current().product, from: skipped("rows", PAGE, DEPTH) });
    await explainChosen();
    if (isFirst && current().offer) why.element.scrollIntoView({ block: "nearest" });
  }

  async function reload() {
    await offers.reload();
    why.show({});
    explainChosen();
  }

  async function showWhy() {
    why.element.scrollIntoView({ block: "nearest" });
    await explainChosen();
    why.element.scrollIntoView({ block: "nearest" });
  }

  function focus() {
    element.scrollTo(0, 0);
    offers.element.focus({ preventScroll: true });
    back.scrollIntoView({ block: "end" });
  }

  return { element, sync, reload, focus };
}

function recordLine({ brand, category, gtin, attributes = {}, prices = [] }) {
  const range = ({ min, max, currency = "" }) => `${min}${max > min ? `–${max}` : ""} ${currency}`.trim();
  const named = Object.entries(attributes).map(([name, value]) => `${name}: ${value}`);
  const parts = [brand, category, gtin, named, prices.map(range)].flat().filter(Boolean);
  return parts.length > 0 && el("p.muted.record", {}, parts.join(" · "));
}

/** A link may hold the id of a product that has since been merged into another. */
async function offersOf(index, product, from) {
  try {
    return await get("offers", { index, product, from, size: PAGE });
  } catch (error) {
    if (error.status !== 404) throw error;
    const successor = await get("resolve", { index, id: product }).catch(() => Promise.reject(error));
    return get("offers", { index, product: successor.id, from, size: PAGE });
  }
}
