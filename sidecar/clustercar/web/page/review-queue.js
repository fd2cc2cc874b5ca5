// The pairs that this tab has borrowed, and its answers on their way to the sidecar.

import { call, post, randomId } from "./api.js";
import { undoRequest } from "./corrections.js";
import { notice } from "./notices.js";
import { inTurn, reportFailure } from "./saving.js";

const AHEAD = 8;
const MOST_CLAIMED = 50;
/** A skipped pair is handed back only once it is too old to be undone. */
const UNDO_DEPTH = 20;

const keyOf = (pair) => JSON.stringify([pair.id, pair.other_id].sort());
const named = ({ id, other_id }) => ({ id, other_id });

/** Stored only across a reload. In the address or in a copy of the tab, others would share its pairs. */
const reviewer = sessionStorage.getItem("reviewer") ?? randomId();
addEventListener("pageshow", () => sessionStorage.removeItem("reviewer"));
addEventListener("pagehide", () => sessionStorage.setItem("reviewer", reviewer));

/** `onChange` is called when there is something else to show, and `onSaved` after each write. */
export function reviewQueue(index, { onChange, onSaved }) {
  const state = { pairs: [], answers: [], unsaved: 0, gained: 0, columns: {}, isClaiming: false, error: null };
  const unsent = [];
  const toHandBack = [];
  const answered = new Set();
  let expires = 0;
  let renewAt = Infinity;

  const skips = () => state.answers.filter(({ verdict }) => !verdict).map(({ pair }) => pair);

  async function claim() {
    if (state.isClaiming) return;
    Object.assign(state, { isClaiming: true, error: null });
    const [skip, began] = [toHandBack.slice(0, MOST_CLAIMED), Date.now()];
    const count = Math.min(MOST_CLAIMED, AHEAD + state.unsaved + skips().length);
    let wasFull = false;
    try {
      const reply = await post("review/claim", { index, reviewer, count, skip: skip.map(named) });
      toHandBack.splice(0, skip.length);
      [expires, renewAt] = [1000, 400].map((share) => began + share * reply.lease_seconds);
      // The pair on screen stays, lest a key meant for it judge another.
      const [first] = state.pairs;
      const others = reply.pairs.filter((pair) => !answered.has(keyOf(pair)) && !(first && keyOf(pair) === keyOf(first)));
      Object.assign(state, { pairs: first ? [first, ...others] : others, columns: reply.columns });
      wasFull = reply.pairs.length === count && count < MOST_CLAIMED;
    } catch (error) {
      state.error = error;
    }
    state.isClaiming = false;
    // Answers that came meanwhile may have used up all that was lent.
    if (wasFull && !state.pairs.length) claim();
    onChange();
  }

  /** Keeps the loan while the page is looked at. After it has run out, the pairs may be another's. */
  function renew() {
    if (Date.now() > expires) state.pairs = [];
    if (Date.now() > renewAt || !state.pairs.length) claim();
    onChange();
  }

  /** Without a verdict, the pair is skipped. */
  function answer(verdict) {
    const pair = state.pairs.shift();
    if (!pair) return;
    const entry = { pair, verdict };
    answered.add(keyOf(pair));
    state.answers.push(entry);
    const forgotten = state.answers.length > UNDO_DEPTH && state.answers.shift();
    if (forgotten && !forgotten.verdict) toHandBack.push(forgotten.pair);
    if (verdict) {
      unsent.push(entry);
      state.gained += 1;
      send(() => unsent.splice(0));
    }
    if (state.pairs.length < AHEAD / 2) claim();
    onChange();
  }

  async function write(request, onFailure) {
    state.unsaved += 1;
    await inTurn(request).catch(onFailure);
    state.unsaved -= 1;
    onSaved();
    onChange();
  }

  /** Verdicts that come while an earlier one is being saved go out together. */
  function send(take, requestId = randomId()) {
    let batch;
    async function request() {
      batch ??= take();
      if (!batch.length) return;
      const verdicts = batch.map(({ pair, verdict }) => ({ ...named(pair), verdict }));
      const { id, deferred } = await post("review", { index, verdicts, request_id: requestId });
      batch.forEach((entry, place) => Object.assign(entry, { id: `${id}-${place + 1}`, deferred }));
    }
    return write(request, (error) => {
      // One offer that has left must not cost the other verdicts.
      if (error.status === 400 && batch.length > 1) return batch.forEach((entry) => send(() => [entry]));
      const lost = () => batch.filter((entry) => !entry.isUndone);
      state.gained -= lost().length;
      for (const entry of batch) entry.hasFailed = true;
      if (error.status === 400) error.message = error.message.replace(/verdicts\[0\]: (.)/, (_, first) => first.toUpperCase());
      return reportFailure(notice(), error, () => {
        state.gained += lost().length;
        for (const entry of batch) entry.hasFailed = false;
        send(() => batch, requestId);
        for (const entry of batch) if (entry.isUndone) takeBack(entry);
      });
    });
  }

  function takeBack(entry) {
    const request = async () => entry.id && undoRequest(index, entry.id);
    write(request, (error) => reportFailure(notice(), error, () => takeBack(entry)));
  }

  function undo() {
    const entry = state.answers.pop();
    if (!entry) return;
    entry.isUndone = true;
    answered.delete(keyOf(entry.pair));
    state.pairs.unshift(entry.pair);
    if (entry.verdict && !entry.hasFailed) state.gained -= 1;
    if (unsent.includes(entry)) unsent.splice(unsent.indexOf(entry), 1);
    else if (entry.verdict) takeBack(entry);
    onChange();
  }

  /** Gives others what was skipped here, as the page closes. */
  function handBack() {
    const skip = [...toHandBack, ...skips()].slice(-MOST_CLAIMED).map(named);
    const body = { index, reviewer, count: state.pairs.length, skip };
    if (skip.length) call("POST", "review/claim", { body, keepalive: true }).catch(() => {});
  }

  return { state, claim, renew, answer, undo, handBack };
}
