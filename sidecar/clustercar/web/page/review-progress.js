// How many pairs were judged, and the estimated precision and recall.

import { get, pause } from "./api.js";
import { card, count, el, figures, fill, heading, number } from "./dom.js";
import { failure } from "./loading.js";
import { allSaved } from "./saving.js";

const QUIET_MILLISECONDS = 400;

const inPoints = (share) => Math.round(100 * share);

function basisOf({ spot_checks: checks, precision_margin: margin }) {
  if (!checks || margin === null) return "So far both estimates are the model's own, and its precision is often far too high. Your spot checks will correct it.";
  return `Precision rests on ${count(checks, "spot check")}, give or take ${inPoints(margin)} points. Recall is the model's own estimate.`;
}

/** `gained` gives the verdicts of this tab so far, so that the count moves with each key. */
export function reviewProgress(index, gained) {
  const element = card("Progress");
  let first;
  let latest;
  let counted = 0;
  let isWanted = false;
  let isAsking = false;

  function estimate(name) {
    if (latest?.[name] == null) return [`estimated ${name}`, "–"];
    const points = inPoints(latest[name]) - inPoints(first[name] ?? latest[name]);
    const moved = points !== 0 && el(points > 0 ? "small.up" : "small.down", { title: "Since you began" },
      `${points > 0 ? "+" : "−"}${Math.abs(points)}`);
    return [`estimated ${name}`, `${inPoints(latest[name])}%`, moved];
  }

  function draw(error) {
    fill(element,
      heading("Progress"),
      figures(["judged", latest ? number(latest.judged + gained() - counted) : "–"], estimate("precision"), estimate("recall")),
      latest && el("p.muted", {},
        latest.judged > 0 && `${count(latest.changed, "verdict")} corrected the catalogue. `,
        latest.marked > 0 && `${count(latest.marked, "product")} marked as right. `,
        basisOf(latest)),
      error && failure(error, update));
  }

  /** One request at a time, after the writes, since each takes a while. */
  async function update() {
    isWanted = true;
    if (isAsking) return;
    isAsking = true;
    while (isWanted) {
      if (latest) await pause(QUIET_MILLISECONDS);
      await allSaved();
      isWanted = false;
      const before = gained();
      await get("review/progress", { index }).then((found) => {
        [first, latest, counted] = [first ?? found, found, before];
        draw();
      }, draw);
    }
    isAsking = false;
  }

  return { element, draw, update };
}
