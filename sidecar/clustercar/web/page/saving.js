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
  const lead = error.isUnsure && "It is not known whether this was saved. Trying again is safe.";
  note.failed(lead, error, (error.isUnsure || [401, 409, 429].includes(error.status)) && retry);
}

/**
 * One write with its notice. A second with the same `key` is ignored while the first is under way.
 * `request` gets an id that stays the same on every try, and `onSaved` its reply and the notice.
 */
export async function save(write, id = randomId()) {
  if (pending.has(write.key)) return;
  pending.add(write.key);
  const note = notice();
  note.working(write.doing);
  await inTurn(() => write.request(id)).then((reply) => write.onSaved(reply, note), (error) => {
    reportFailure(note, error, () => save(write, id));
    if ([400, 404].includes(error.status)) write.onRefusal?.();
  }).finally(() => pending.delete(write.key));
}
