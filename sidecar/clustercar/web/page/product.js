// One product's offers, and the explanation of the chosen one.

import { current, remember } from "./address.js";
import { get } from "./api.js";
import { nameOf } from "./corrections.js";
import { button, count, el, fill, load, meter } from "./dom.js";
import { explanation } from "./explanation.js";

const PAGE = 100;

export function showProduct(detail, id, { index, edits, openProduct, explainsAtOnce }) {
  load(detail, async () => {
    const page = await offersOf(index, id);
    const { product, offers } = page;
    const [card, why] = [el("section.card", { "aria-label": "Offers" }), el("section.card", { "aria-label": "Explanation" })];
    const ticked = new Set();
    let explained = offers.find((offer) => nameOf(offer) === current().offer);
    if (await explainsAtOnce()) explained ??= offers[0];

    function explain(offer, other) {
      explained = offer;
      draw();
      const actions = {
        open: openProduct,
        compare: (rival) => explain(offer, rival),
        merge: (rival) => edits.merge([product.id, rival]),
      };
      load(why, async () => explanation(await get("explain", { index, id: nameOf(offer), other }), actions));
    }

    function tick(offer) {
      if (!ticked.delete(offer)) ticked.add(offer);
      draw();
    }

    function more() {
      load(card, async () => {
        offers.push(...(await get("offers", { index, product: product.id, from: offers.length, size: PAGE })).offers);
        return content();
      });
    }

    const others = page.columns.filter((name) => !page.title_fields.includes(name));
    const values = (offer, names) => names.flatMap((name) => offer.fields[name] ?? []).join(" · ");

    function row(offer) {
      const title = values(offer, page.title_fields) || offer._id;
      const ask = () => {
        remember({ product: product.id, offer: nameOf(offer) });
        explain(offer);
      };
      return el("tr", {},
        el("td", {}, el("input", {
          type: "checkbox", checked: ticked.has(offer), "aria-label": `Select ${title}`,
          "data-key": `tick ${nameOf(offer)}`, onchange: () => tick(offer),
        })),
        el("td.title", { title: nameOf(offer) }, title),
        others.map((name) => el("td.muted", {}, values(offer, [name]))),
        el("td", {}, meter(offer.score)),
        el("td", {}, button("Why?", ask, { "aria-pressed": offer === explained, "data-key": nameOf(offer) }, ".quiet")));
    }

    function content() {
      const unseen = (text) => el("th", {}, el("span.hidden", {}, text));
      const headings = [page.title_fields.join(", "), ...others, "score"].map((name) => el("th", {}, name));
      const splittable = ticked.size > 0 && ticked.size < product.offers;
      return [
        el("header", {},
          el("h2", {}, product.label || "No title"),
          el("span.muted", {}, count(product.offers, "offer")),
          el("code", {}, product.id)),
        page.record && recordLine(page.record),
        el("div.offers", {}, el("table", {},
          el("thead", {}, el("tr", {}, unseen("Select"), headings, unseen("Explain"))),
          el("tbody", {}, offers.map(row)))),
        el("div.row", {},
          button("Split off", () => edits.split([...ticked]), { disabled: !splittable }),
          button("Compare two", () => explain([...ticked][0], nameOf([...ticked][1])), { disabled: ticked.size !== 2 }),
          offers.length < product.offers && button("Show more", more),
          el("span.muted", {}, ticked.size ? `${ticked.size} ticked` : "Tick the offers that do not belong here.")),
      ];
    }

    function draw() {
      const scrolled = card.querySelector(".offers")?.scrollTop ?? 0;
      fill(card, content());
      card.querySelector(".offers").scrollTop = scrolled;
    }

    if (explained) explain(explained);
    else draw();
    return [card, why];
  });
}

function recordLine({ brand, category, gtin, attributes = {}, prices = [] }) {
  const range = ({ min, max, currency = "" }) => `${min}${max > min ? `–${max}` : ""} ${currency}`.trim();
  const named = Object.entries(attributes).map(([name, value]) => `${name}: ${value}`);
  const parts = [brand, category, gtin, named, prices.map(range)].flat().filter(Boolean);
  return parts.length > 0 && el("p.muted.record", {}, parts.join(" · "));
}

/** A link may hold the id of a product that has since been merged into another. */
async function offersOf(index, product) {
  try {
    return await get("offers", { index, product, size: PAGE });
  } catch (error) {
    if (error.status !== 404) throw error;
    const successor = await get("resolve", { index, id: product });
    return get("offers", { index, product: successor.id, size: PAGE });
  }
}
