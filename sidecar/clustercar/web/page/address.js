// What is on screen stands in the address, so that links, reloading and Back all work.

import { el } from "./dom.js";

export const current = () => Object.fromEntries(new URLSearchParams(location.search));

export function href(parameters) {
  return `?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}

/** Notes a change that the view has drawn itself. */
export function remember(changes) {
  const next = href({ ...current(), ...changes });
  if (next !== location.search) history.pushState(null, "", next);
}

export function go(parameters) {
  history.pushState(null, "", href(parameters));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follows a plain click without loading the page again, which would forget the credentials. */
export function follow(action) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action();
  };
}

export function link(parameters, ...children) {
  return el("a", { href: href(parameters), onclick: follow(() => go(parameters)) }, children);
}
