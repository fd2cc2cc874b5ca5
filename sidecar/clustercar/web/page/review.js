// The review view: one doubtful pair at a time.

import { announceChange, link } from "./address.js";
import { DEFERRED } from "./corrections.js";
import { button, card, el, empty, fill, heading, muted, turnOff } from "./dom.js";
import { learningCard } from "./learning.js";
import { failure } from "./loading.js";
import { pairTable } from "./pair.js";
import { reviewProgress } from "./review-progress.js";
import { reviewQueue } from "./review-queue.js";

const CHECK_MILLISECONDS = 30_000;
const SAID = { same: "the same", different: "different" };

export function reviewView(index, about) {
  if (!about.settings) return { content: unavailable(index, about), sync() {} };
  const queue = reviewQueue(index, { onChange: draw, onSaved });
  const progress = reviewProgress(index, () => queue.state.gained);
  const learning = learningCard(index, onApplied);
  const keyed = (text, key, action, kind) => button(text, action, { "data-shortcut": key, "aria-keyshortcuts": key }, kind);
  const answers = [
    keyed("Same", "S", () => queue.answer("same"), ".same"),
    keyed("Different", "D", () => queue.answer("different"), ".different"),
    keyed("Skip", "K", () => queue.answer(null)),
  ];
  const undo = keyed("Undo", "U", queue.undo);
  const [question, last] = [el("div.question", { "aria-live": "polite" }), el("p.muted.last")];
  const controls = el("div.answers", {}, el("div.row", {}, answers, undo), last);
  const judging = fill(card("Pair", ".judging"), question, controls);
  const aside = el("div.stack", {}, progress.element, learning.element);
  const content = el("div.review", {}, judging, aside);
  let drawn;
  let isWatching = false;

  function draw() {
    const { pairs: [pair], answers: given, unsaved, columns, isClaiming, error } = queue.state;
    for (const control of answers) turnOff(control, !pair);
    turnOff(undo, !given.length);
    // All three cards would say the same to a role or a catalogue that cannot be reviewed.
    aside.hidden = controls.hidden = !pair && !given.length && [400, 403].includes(error?.status);
    progress.draw();
    fill(last, lastAnswer(given.at(-1), unsaved));
    if (pair && pair === drawn) return;
    drawn = pair;
    if (pair) {
      const why = pair.probability === null ? "a spot check, which measures precision" : `the model gave it ${Math.round(100 * pair.probability)}%`;
      const standing = `Now ${pair.same_product ? "together" : "apart"} · ${why}`;
      fill(question, heading("Are these the same product?", muted(standing)), pairTable(index, pair, columns));
      if (judging.getBoundingClientRect().top < 0) judging.scrollIntoView();
    } else if (isClaiming) fill(question, empty("Looking for doubtful pairs…"));
    else if (error) fill(question, failure(error, queue.renew));
    else fill(question, empty("No pair is in doubt", "Any others are skipped, or with another reviewer. ", button("Look again", queue.renew, {}, ".quiet")));
  }

  function onSaved() {
    announceChange("review");
    progress.update();
    learning.noteVerdict();
  }

  function onApplied() {
    announceChange("review");
    progress.update();
    queue.state.pairs = [];
    queue.claim();
  }

  /** While the view is on screen, its pairs stay borrowed. */
  function watch() {
    const ended = new AbortController();
    const check = () => {
      if (content.isConnected) return document.hidden || !queue.state.pairs.length || queue.renew();
      isWatching = false;
      clearInterval(timer);
      return ended.abort();
    };
    const timer = setInterval(check, CHECK_MILLISECONDS);
    document.addEventListener("visibilitychange", check, { signal: ended.signal });
    addEventListener("pagehide", queue.handBack, { signal: ended.signal });
    isWatching = true;
    progress.update();
    learning.look();
  }

  function sync() {
    queue.renew();
    if (!isWatching) watch();
  }

  return { content, sync };
}

function lastAnswer(entry, unsaved) {
  if (!entry) return unsaved ? "Saving…" : "What differs is marked. One key answers.";
  if (!entry.verdict) return "The last pair was skipped.";
  const fate = entry.hasFailed ? "The sidecar has not confirmed it." : unsaved ? "Saving…" : `Saved.${entry.deferred ? DEFERRED : ""}`;
  return `The last pair was ${SAID[entry.verdict]}. ${fate}`;
}

function unavailable(index, about) {
  return el("section.card", {}, about.only_browses
    ? empty("This role may not review", "It may browse and search. Sign in with one that may correct products.")
    : empty("Nothing to review yet", link({ index }, "Cluster this index"), " first."));
}
