// The bar at the top, signing in, and the choice of view.

import { current, follow, go, href, link } from "./address.js";
import { get, signIn, signOut, signedIn } from "./api.js";
import { el, empty, fill, load, notify } from "./dom.js";
import { productsView } from "./products.js";
import { searchView } from "./search.js";

const byId = (id) => document.getElementById(id);
const dialog = byId("sign-in");
const credentials = dialog.querySelector("form");
let names;

function listIndices() {
  // Listing is a convenience: a role may read an index without being allowed to list any.
  names = get("indices").then((found) => found.indices, (error) => {
    if (error.status === 403) return [];
    throw error;
  });
  names.catch(() => []).then((found) => {
    fill(byId("indices"), found.map((value) => el("option", { value })));
  });
}

async function welcome(view) {
  listIndices();
  const links = (await names).map((index) => el("li", {}, link({ view, index }, index)));
  const advice = links.length
    ? "Pick one below, or type an index, alias or pattern above."
    : ["Type its name above, or fill one with ", el("code", {}, "clustercar load FILE --index NAME"), "."];
  return el("section.card", {}, empty("Choose an index", advice), el("ul.chips", {}, links));
}

function draw() {
  const { index } = current();
  const view = current().view === "search" ? "search" : "products";
  document.title = index ? `${index} · clustercar` : "clustercar";
  byId("index").value = index ?? "";
  byId("account").textContent = signedIn() ? "Sign out" : "Sign in";
  for (const tab of document.querySelectorAll("nav a")) {
    const target = { view: tab.dataset.view, index };
    tab.href = href(target);
    tab.onclick = follow(() => go(target));
    tab.setAttribute("aria-current", tab.dataset.view === view ? "page" : "false");
  }
  notify();
  fill(byId("view"));
  load(byId("view"), () => (index ? (view === "search" ? searchView : productsView)(index) : welcome(view)));
}

function askForCredentials(reason) {
  if (dialog.open) return;
  byId("sign-in-reason").textContent = reason;
  dialog.returnValue = "no";
  dialog.showModal();
}

byId("choose").addEventListener("submit", (event) => {
  event.preventDefault();
  go({ view: current().view, index: byId("index").value.trim() });
});
byId("index").addEventListener("focus", () => names ?? listIndices());
byId("account").addEventListener("click", () => {
  if (!signedIn()) return askForCredentials("The engine decides what you may see and change.");
  signOut();
  restart();
});
dialog.addEventListener("close", () => {
  const typed = Object.fromEntries(new FormData(credentials));
  credentials.reset();
  if (dialog.returnValue !== "yes") return;
  signIn(typed);
  restart();
});
addEventListener("unauthorized", () => {
  askForCredentials(signedIn() ? "The engine refused those credentials." : "This engine asks for credentials.");
});
addEventListener("popstate", draw);

function restart() {
  names = undefined;
  fill(byId("indices"));
  draw();
}

draw();
