// The notes at the foot of the window. They never take the keyboard's focus.

import { button, el, fill } from "./dom.js";
import { reasonOf } from "./loading.js";

const SHOWN_MILLISECONDS = 20_000;
const board = document.getElementById("notices");

/** A note for one action. A success replaces the last one, and a failure stays until dismissed. */
export function notice() {
  const element = el("div");
  let timer;
  const close = () => element.remove();
  const thenClose = (action) => () => {
    close();
    action();
  };

  function show(state, ...content) {
    clearTimeout(timer);
    if (state === "done") dismissSuccesses();
    element.className = `notice ${state}`;
    fill(element, content, state !== "working" && button("×", close, { "aria-label": "Dismiss" }));
    if (!element.isConnected) board.append(element);
  }

  return {
    close,
    working: (text) => show("working", el("p", {}, text)),
    done(content, undo) {
      const keys = { "aria-keyshortcuts": "U", "data-shortcut": "U" };
      show("done", el("p", {}, content), undo && button("Undo", thenClose(undo), keys));
      timer = setTimeout(() => element.matches(":hover, :focus-within") || close(), SHOWN_MILLISECONDS);
    },
    failed(lead, error, retry) {
      show("failed", el("div", {}, lead && el("strong", {}, lead), reasonOf(error)), retry && button("Try again", thenClose(retry)));
    },
  };
}

export function dismissSuccesses() {
  for (const each of board.querySelectorAll(".done")) each.remove();
}
