// The catalogue's counts, and the histogram of its products' sizes.

import { count, el, number } from "./dom.js";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function figures({ offers, products, unclustered, approximate }, settings) {
  const figure = (name, text) => el("div", {}, el("dt", {}, name), el("dd", {}, text));
  return [
    el("header", {}, el("h2", {}, "Catalogue")),
    el("dl.figures", {},
      figure("offers", number(offers)),
      figure("products", (approximate ? "≈ " : "") + number(products)),
      figure("not clustered yet", number(unclustered))),
    settings && el("p.muted", {}, `Matched on ${settings.fields.join(", ")} with the ${settings.similarity} similarity.`),
  ];
}

export function histogram({ sizes, approximate }) {
  const tallest = Math.max(1, ...sizes.map((size) => size.products));
  const columns = sizes.map(({ from, to, products }) => {
    const range = to === null ? `${from}+` : to === from ? `${from}` : `${from}–${to}`;
    const description = `${count(products, "product")} of size ${range}`;
    return el("li", { "aria-label": description, title: description },
      el("span", {}, products ? compact.format(products) : ""),
      el("span.column", { style: { "--share": products / tallest } }),
      el("span.muted", {}, range));
  });
  return [
    el("header", {},
      el("h2", {}, "Products by number of offers"),
      approximate && el("span.muted", {}, "estimated from a sample")),
    el("ol.histogram", {}, columns),
  ];
}
