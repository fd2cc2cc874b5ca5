// What is on screen stands in the address, so that links, reloading and Back all work.

import { el, muted, number } from "./dom.js";

export const current = () => Object.fromEntries(new URLSearchParams(location.search));

export function href(parameters) {
  return `?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}

/** With `replace`, Back passes over this step. */
export function go(parameters, { replace = false } = {}) {
  const next = href(parameters);
  if (next === location.search) return;
  if (replace) history.replaceState(history.state, "", next);
  else {
    notePlace();
    history.pushState(null, "", next);
  }
  dispatchEvent(new Event("addresschange"));
}

export const change = (changes, options) => go({ ...current(), ...changes }, options);

export function notePlace() {
  history.replaceState({ scrolled: scrollY }, "");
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

/** A link within the view. `then` runs once the address has changed. */
export function step(changes, { then, ...attributes }, ...children) {
  const onclick = follow(() => {
    change(changes);
    then?.();
  });
  // The rest of the address may have changed since this was drawn.
  const renew = (event) => event.currentTarget.setAttribute("href", href({ ...current(), ...changes }));
  const target = href({ ...current(), ...changes });
  return el("a", { href: target, onclick, onpointerenter: renew, onfocus: renew, ...attributes }, children);
}

/** How many items come before the page that the parameter `name` holds. */
export function skipped(name, size, most) {
  const page = Math.max(1, Number.parseInt(current()[name], 10) || 1);
  return size * Math.min(page - 1, Math.ceil(most / size) - 1);
}

export function pager(name, { from, size, shown, more, total, then }) {
  if (!from && !more) return null;
  const turn = (text, page, isOpen) => isOpen
    ? step({ [name]: page > 1 && page }, { class: "button", "data-key": `${name} ${text}`, then }, text)
    : el("a.button", { "aria-disabled": true, "data-key": `${name} ${text}`, tabindex: -1 }, text);
  return el("div.row.pager", {},
    turn("Previous", from / size, from > 0),
    turn("Next", from / size + 2, more),
    shown === 0 && muted("The list ends before this page."),
    shown > 0 && muted(`${number(from + 1)}–${number(from + shown)}`, total && ` of ${number(total)}`));
}

/** Tells the other views that `author`, the name of a view, has changed the index. */
export const announceChange = (author) => dispatchEvent(new CustomEvent("indexchange", { detail: author }));
