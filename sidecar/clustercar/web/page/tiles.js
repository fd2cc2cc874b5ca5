// Groups as a treemap, whose areas follow their sizes.

import { el, number, percent } from "./dom.js";
import { treemap } from "./treemap.js";

const HUES = [186, 32, 262, 135, 345, 215, 52, 305, 12, 162, 238, 88];

export const colourAt = (place) => ({ "--hue": HUES[place % HUES.length] });
export const GREY = { "--chroma": "0%" };

/**
 * An item has `label`, `size` and `style`, and either `parts` or `onclick` and `isChosen`.
 * A list beside the map offers the same choices, so the keyboard need not pass through it.
 */
export function tiles(items, ratio) {
  return el("div.treemap", { "aria-hidden": true, style: { "aspect-ratio": ratio } }, laidOut(items, ratio, 1));
}

function laidOut(items, width, height) {
  const bySize = items.toSorted((a, b) => b.size - a.size);
  return treemap(bySize.map((item) => item.size), width, height).map((box, place) => {
    const { label, size, style: colour, parts, onclick, isChosen } = bySize[place];
    const style = {
      ...colour,
      left: percent(box.x / width), top: percent(box.y / height),
      width: percent(box.width / width), height: percent(box.height / height),
    };
    if (parts) return el("div.region", { style }, laidOut(parts, box.width, box.height));
    return el("button.tile.hued", { style, onclick, title: `${label} · ${number(size)}`, tabindex: -1, "aria-pressed": Boolean(isChosen) },
      el("span.name", {}, label), el("span.size", {}, number(size)));
  });
}
