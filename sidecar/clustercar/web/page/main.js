// The bar at the top, and the choice of view. A view is `{ content, sync }`: `sync` makes it show
// what the address says. Views are kept, so that going back to one finds it as it was left.

import { attendToAccount } from "./account.js";
import { current, follow, go, href, link, notePlace } from "./address.js";
import { get, unless } from "./api.js";
import { el, empty, fill } from "./dom.js";
import "./keys.js";
import { load } from "./loading.js";
import { dismissSuccesses } from "./notices.js";
import { productsView } from "./products.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { topicsView } from "./topics.js";

const VIEWS = { products: productsView, review: reviewView, topics: topicsView, search: searchView };
const byId = (id) => document.getElementById(id);
const main = byId("view");
const kept = new Map();
const lastVisits = new Map();
let indexNames;
let shown = {};

function listIndices() {
  // Listing is a convenience: a role may read an index without being allowed to list any.
  indexNames = get("indices").then((found) => found.indices, unless([403], []));
  indexNames.catch(() => []).then((found) => fill(byId("indices"), found.map((value) => el("option", { value }))));
  return indexNames;
}

async function welcome() {
  const links = (await listIndices()).map((index) => el("li", {}, link({ view: current().view, index }, index)));
  const advice = links.length ? "Pick one below, or type an index, alias or pattern above." : "Type its name above.";
  return el("section.card", {}, empty("Choose an index", advice), el("ul.chips", {}, links));
}

function drawBar(index, name) {
  document.title = index ? `${name[0].toUpperCase()}${name.slice(1)} · ${index} · clustercar` : "clustercar";
  if (index !== shown.index) byId("index").value = index ?? "";
  for (const tab of document.querySelectorAll(".bar nav a")) {
    const { view } = tab.dataset;
    const target = lastVisits.get(view) ?? { view, index };
    tab.href = href(target);
    tab.onclick = follow(() => go(target));
    tab.setAttribute("aria-current", view === name ? "page" : "false");
  }
}

async function draw() {
  const { index, view } = current();
  const name = Object.hasOwn(VIEWS, view) ? view : "products";
  if (index !== shown.index) {
    kept.clear();
    lastVisits.clear();
  }
  lastVisits.set(name, current());
  drawBar(index, name);
  if (index !== shown.index || name !== shown.name) await open(index, name);
  if (shown.name === name) await shown.view?.sync();
}

async function open(index, name) {
  const opened = (shown = { index, name });
  dismissSuccesses();
  scrollTo(0, 0);
  main.dataset.view = name;
  await load(fill(main), async (isWanted) => {
    if (!index) return welcome();
    const view = kept.get(name) ?? VIEWS[name](index, await get("fields", { index }));
    if (!isWanted()) return null;
    kept.set(name, (opened.view = view));
    // This also runs for "Try again", after which nothing else would.
    setTimeout(() => shown === opened && view.sync());
    return view.content;
  });
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
}

async function drawInPlace() {
  const { scrolled } = history.state ?? {};
  await draw();
  if (scrolled !== undefined) scrollTo(0, scrolled);
}

function restart() {
  kept.clear();
  shown = { index: shown.index };
  draw();
}

byId("choose").addEventListener("submit", (event) => {
  event.preventDefault();
  go({ view: current().view, index: byId("index").value.trim() });
  main.focus({ preventScroll: true });
});
byId("index").addEventListener("focus", () => indexNames ?? listIndices());
attendToAccount(() => {
  indexNames = undefined;
  fill(byId("indices"));
  restart();
});
// A view has changed the index, so what the others hold is out of date.
addEventListener("indexchange", ({ detail: author }) => {
  for (const name of kept.keys()) if (name !== author) kept.delete(name);
});
addEventListener("addresschange", draw);
addEventListener("popstate", drawInPlace);
addEventListener("pagehide", notePlace);
history.scrollRestoration = "manual";
drawInPlace();
