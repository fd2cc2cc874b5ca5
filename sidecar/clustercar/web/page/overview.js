// The catalogue's counts, and the histogram of its products' sizes.

import { count, el, figures, muted, number } from "./dom.js";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function overview(catalogue) {
  const { offers, products, unclustered, approximate } = catalogue;
  return [
    figures(
      ["offers", number(offers)],
      ["products", (approximate ? "≈ " : "") + number(products)],
      ["not clustered yet", number(unclustered)]),
    products > 0 && histogram(catalogue),
  ];
}

function histogram({ sizes, approximate }) {
  const tallest = Math.max(1, ...sizes.map((size) => size.products));
  const columns = sizes.map(({ from, to, products }) => {
    const range = to === null ? `${from}+` : to === from ? `${from}` : `${from}–${to}`;
    const description = `${approximate ? "About " : ""}${count(products, "product")} of size ${range}`;
    return el("li", { "aria-label": description, title: description },
      el("span", {}, products ? compact.format(products) : ""),
      el("span.column", { style: { "--share": products / tallest } }),
      muted(range));
  });
  return el("ol.histogram", { "aria-label": "Products by number of offers" }, columns);
}
