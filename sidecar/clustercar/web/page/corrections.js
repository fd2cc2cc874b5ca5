// Merging, splitting, marking and undoing, each with a notice of what came of it.

import { current, step } from "./address.js";
import { call, post, unless } from "./api.js";
import { count } from "./dom.js";
import { save } from "./saving.js";

export const MOST_NAMED = 100;
export const DEFERRED = " The offers show it after the next copy, or a run in place.";

export const nameOf = (offer) => `${offer._index}/${offer._id}`;

/** One that is not in force any more has been undone, maybe by an earlier try of this very request. */
export function undoRequest(index, id) {
  return call("DELETE", `corrections/${encodeURIComponent(id)}`, { query: { index } })
    .catch(unless([404], { wasGone: true, products: [] }));
}

/** `onChange` is told which product was open, and which to show next. */
export function corrections(index, onChange) {
  /** `told` gives the notice's content for a reply, and `next` the product to show. */
  function correct({ key, doing, request, told, next, onSaved, isUndo, isDoneWith }) {
    const opened = current().product;
    return save({
      key: JSON.stringify([index, key]),
      doing,
      request,
      onSaved(reply, note) {
        note.done([told(reply), reply.deferred && DEFERRED], !isUndo && (() => undo(reply.id, opened)));
        onSaved?.();
        return onChange({ opened, next: next?.(reply), isDoneWith });
      },
      // Most refusals come of a change that the page has not seen yet.
      onRefusal: () => onChange({ opened }),
    });
  }

  /** `labels` are by id, for the message when one of the products has gone. */
  const merge = ([id, ...other], onSaved, labels = new Map()) => correct({
    key: ["merge", id, other],
    doing: "Merging…",
    request: (requestId) => post("merge", { index, id, other, request_id: requestId }).catch((error) => {
      const gone = error.status === 404 && [...labels].find(([each]) => error.message.includes(`'${each}'`));
      if (gone) error.message = `Nothing was merged, since “${gone[1]}” is no product of its own any more. Untick it.`;
      throw error;
    }),
    told: (reply) => `Merged ${reply.offers.length} products.`,
    next: (reply) => reply.products[0],
    onSaved,
  });

  const split = (offers, apart, onSaved) => correct({
    key: ["split", offers],
    doing: "Splitting…",
    request: (requestId) => post("split", { index, offers, apart, request_id: requestId }),
    told: ({ offers: moved, products }) => [
      `Split off ${count(moved.length, "offer")} into `,
      products.length === 1
        ? step({ product: products[0], rows: null, offer: null, other: null }, {}, "a new product")
        : count(products.length, "new product"),
      ".",
    ],
    onSaved,
  });

  const mark = ({ id, label, digest }) => correct({
    key: ["mark", id],
    doing: "Marking…",
    request: () => post("mark", { index, product: id, digest }),
    told: () => `Marked “${label}” as right.`,
    isDoneWith: true,
  });

  const undo = (id, backTo) => correct({
    key: ["undo", id],
    doing: "Undoing…",
    request: () => undoRequest(index, id),
    told: undone,
    next: () => backTo,
    isUndo: true,
  });

  return { merge, split, mark, undo };
}

function undone({ wasGone, kind, written, deferred }) {
  if (wasGone) return "That has been undone already.";
  if (kind === "mark") return "The mark is taken off.";
  if (deferred) return "Undone.";
  return written ? `Undone, which changed ${count(written, "offer")}.` : "Undone. No offer had to change.";
}
