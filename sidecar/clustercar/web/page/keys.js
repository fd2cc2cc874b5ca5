// The keyboard: one-key shortcuts, lists that take one Tab, and presses that came twice.

const TYPING = "input:not([type=checkbox]), textarea, select, dialog *";

/** A control with `data-shortcut` is pressed by that key. The view's come before a notice's. */
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.(TYPING)) return;
  const control = document.querySelector(`[data-shortcut="${CSS.escape(event.key.toUpperCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (control.matches("input")) control.focus();
  else control.click();
});

// The second half of a double click would land on whatever the first has drawn in that place.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest?.("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches?.("button")) event.preventDefault();
}, { capture: true });

const controlsOf = (row) => [...row.querySelectorAll("a[href], button, input")];

/** Tab reaches one row of the list, and the arrow keys the others. */
export function arrowed(list, first) {
  const rows = [...list.children];
  function enter(active) {
    for (const row of rows) for (const control of controlsOf(row)) control.tabIndex = row === active ? 0 : -1;
  }
  enter(first ?? rows[0]);
  list.addEventListener("focusin", (event) => enter(rows.find((row) => row.contains(event.target))));
  list.addEventListener("keydown", (event) => {
    const at = rows.findIndex((row) => row.contains(event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
    if (!rows[to] || event.altKey) return;
    event.preventDefault();
    const controls = controlsOf(rows[to]);
    (controls[controlsOf(rows[at]).indexOf(event.target)] ?? controls.at(-1))?.focus();
  });
  return list;
}
