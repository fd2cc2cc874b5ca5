// Writes go out one after the other, and each is sent again until its fate is known.

import { pause, randomId } from "./api.js";
import { notice } from "./notices.js";

const PAUSES = [500, 2000];
const pending = new Set();
let last = Promise.resolve();
let waiting = 0;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

/** Resolves once every write so far has ended. */
export async function allSaved() {
  while (waiting) await last;
}

/** `request` must be safe to repeat. */
export function inTurn(request) {
  waiting += 1;
  const turn = last.then(() => persistently(request));
  last = turn.catch(() => {}).then(() => (waiting -= 1));
  return turn;
}

async function persistently(request) {
  for (const wait of PAUSES) {
    try {
      return await request();
    } catch (error) {
      if (!error.isUnsure) throw error;
      await pause(wait);
    }
  }
  return request();
}

export function reportFailure(note, error, retry) {
  const lead = error.isUnsure ? "It is not known whether this was saved. Trying again is safe." : "That did not work.";
  note.failed(lead, error, (error.isUnsure || [401, 409, 429].includes(error.status)) && retry);
}

/**
 * One write with its notice. A second with the same `key` is ignored while the first is under way.
 * `request` gets an id that stays the same on every try, and `then` its reply and the notice.
 */
export async function save({ key, doing, request, then }, id = randomId()) {
  if (pending.has(key)) return;
  pending.add(key);
  const note = notice();
  note.working(doing);
  let reply;
  try {
    reply = await inTurn(() => request(id));
  } catch (error) {
    reportFailure(note, error, () => save({ key, doing, request, then }, id));
  }
  try {
    if (reply) await then(reply, note);
  } finally {
    pending.delete(key);
  }
}
