// Every string becomes a text node or an attribute, so markup in a title stays text.

export function el(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") {
      for (const property of Object.entries(value)) element.style.setProperty(...property);
    } else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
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
  const press = (event) => isOff(event.currentTarget) || onclick(event);
  return el(`button${kind}`, { type: "button", "data-key": text, onclick: press, ...attributes }, text);
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export const turnOff = (control, off) => control.setAttribute("aria-disabled", off);
export const isOff = (control) => control?.getAttribute("aria-disabled") === "true";

export function form(kind, onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    if (!isOff(event.submitter)) onsubmit();
  };
  return el(`form${kind}`, { onsubmit: submit }, children);
}

export const card = (name, kind = "") => el(`section.card${kind}`, { "aria-label": name, tabindex: -1 });
export const heading = (title, ...beside) => el("header", {}, el("h2", {}, title), beside);
export const muted = (...text) => el("span.muted", {}, text);
export const warning = (...text) => el("p.warning", { role: "note" }, text);

export function empty(title, ...advice) {
  return el("div.empty", {}, el("strong", {}, title), el("p", {}, advice));
}

/** `choices` are pairs of a value and its text. */
export function select(choices, chosen, attributes = {}) {
  const options = choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("select", attributes, options);
}

export function figures(...entries) {
  const figure = ([name, ...value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  return el("dl.figures", {}, entries.map(figure));
}

export function meter(score) {
  if (score == null) return null;
  const bar = el("span", { style: { width: percent(score) } });
  return el("span.score", {}, el("span.meter", {}, bar), score.toFixed(2));
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${100 * Math.min(1, Math.max(0, share))}%`;
export const moment = (date) => new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** Below this width a list and its detail take turns, as in base.css. */
export const isNarrow = () => matchMedia("(width < 56rem)").matches;
