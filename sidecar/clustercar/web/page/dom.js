// Every string becomes a text node or an attribute, so markup in a title stays text.

export function el(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") {
      for (const property of Object.entries(value)) element.style.setProperty(...property);
    } else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the content, and keeps the keyboard's place if its `data-key` is drawn again. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

export function button(text, onclick, attributes = {}, kind = "") {
  return el(`button${kind}`, { type: "button", "data-key": text, onclick, ...attributes }, text);
}

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return el("form.row", { onsubmit: submit }, children);
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${100 * share}%`;

export function empty(title, ...advice) {
  return el("div.empty", {}, el("strong", {}, title), el("p", {}, advice));
}

export function failure(error, retry) {
  const again = retry && button("Try again", retry);
  return el("div.failure", { role: "alert" }, el("p", {}, error.message), again);
}

export function meter(score) {
  if (score == null) return null;
  const bar = el("span", { style: { width: percent(Math.min(1, Math.max(0, score))) } });
  return el("span.score", {}, el("span.meter", {}, bar), score.toFixed(2));
}

const latest = new WeakMap();

/** Shows what `work` returns, or its error. Only an element's newest request is shown. */
export async function load(element, work) {
  const token = {};
  latest.set(element, token);
  element.setAttribute("aria-busy", "true");
  const content = await work().catch((error) => failure(error, () => load(element, work)));
  if (latest.get(element) !== token) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

export function notify(...content) {
  const notice = document.getElementById("notice");
  const close = button("×", () => fill(notice), { "aria-label": "Dismiss" });
  fill(notice, content.length > 0 && el("div", {}, content, close));
}
