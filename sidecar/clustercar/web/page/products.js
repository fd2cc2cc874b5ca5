// The products view: the overview, the list or the corrections, and one product.

import { announceChange, change, current, step } from "./address.js";
import { get } from "./api.js";
import { clusteringCard } from "./clustering.js";
import { corrections } from "./corrections.js";
import { card, el, isNarrow } from "./dom.js";
import { historyList } from "./history.js";
import { panel } from "./loading.js";
import { overview } from "./overview.js";
import { productDetail } from "./product.js";
import { PRODUCT_CLOSED, productList } from "./product-list.js";

export function productsView(index, about) {
  const mayCorrect = () => Boolean(about.settings);
  const edits = corrections(index, afterCorrection);
  const counts = panel(card("Catalogue", ".catalogue"), async () => overview(await get("catalogue", { index })));
  const clustering = clusteringCard(index, "products", afterJob);
  const detail = productDetail(index, edits, mayCorrect);
  const list = productList(index, edits, mayCorrect, detail.focus);
  const decided = historyList(index, edits, detail.focus);
  const tabs = [["Products", null], ["Corrections", "corrections"]]
    .map(([text, name]) => step({ list: name }, { "data-list": name ?? "" }, text));
  const tabBar = el("nav.tabs", { "aria-label": "Lists" }, tabs);
  const workspace = el("div.workspace", {}, el("div.card.master", {}, tabBar, list.element, decided.element), detail.element);
  const content = el("div.view", {}, el("div.overview", {}, counts.element, clustering.element), workspace);

  async function sync() {
    const { product, list: listed } = current();
    workspace.hidden = clustering.sync({ hasResult: about.has_products, hasSettings: mayCorrect(), mayRun: !about.only_browses });
    content.classList.toggle("has-detail", Boolean(product) && !workspace.hidden);
    content.classList.toggle("has-panes", !workspace.hidden);
    counts.show(index);
    if (workspace.hidden) return;
    const showsCorrections = listed === "corrections" && mayCorrect();
    [list.element.hidden, decided.element.hidden] = [showsCorrections, !showsCorrections];
    tabs[1].hidden = !mayCorrect();
    tabs.forEach((tab, place) => tab.setAttribute("aria-current", place === Number(showsCorrections)));
    await Promise.all([showsCorrections ? decided.sync() : list.sync(), detail.sync()]);
    const first = !showsCorrections && !isNarrow() && !current().product && content.isConnected && list.productAt(0);
    if (first) change({ product: first }, { replace: true });
  }

  function reload() {
    announceChange("products");
    return Promise.all([counts, list, decided].map((each) => each.reload()));
  }

  /** `opened` is the product that was open when the action began, and `next` the one to show now. */
  async function afterCorrection({ opened, next, isDoneWith }) {
    const place = list.placeOf(opened);
    const isStillThere = () => content.isConnected && current().product === opened;
    const reloading = reload();
    if (isDoneWith && place >= 0) {
      await reloading;
      // It has left "Weakest first", so the one that has taken its place is next.
      if (list.placeOf(opened) < 0) next = list.productAt(place) ?? next;
    }
    const follows = isStillThere();
    if (follows) change({ ...PRODUCT_CLOSED, product: next ?? opened }, { replace: (next ?? opened) === opened });
    await Promise.all([reloading, detail.reload()]);
    if (follows && (document.activeElement === document.body || detail.element.contains(document.activeElement))) detail.focus();
  }

  async function afterJob() {
    Object.assign(about, await get("fields", { index }));
    await Promise.all([reload(), detail.reload()]);
    if (content.isConnected) await sync();
  }

  return { content, sync };
}
