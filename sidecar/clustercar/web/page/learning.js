// Applying what was learnt to all offers, after a preview of what would change.

import { button, card, el, fill, heading, moment, warning } from "./dom.js";
import { jobRunner } from "./job.js";
import { moves, outcome } from "./outcome.js";
import { allSaved } from "./saving.js";

export function learningCard(index, onApplied) {
  const runner = jobRunner(index, "products", { describe, onEnd: ({ request }) => request.dry_run || onApplied() });
  const preview = runner.starter(button("Preview", startPreview));
  const apply = runner.starter(button("Apply", () => runner.start({ rebuild: true }), {}, ".primary"));
  // A preview from before this view was opened may lack later verdicts.
  let isStale = true;

  async function startPreview() {
    await allSaved();
    isStale = false;
    runner.start({ rebuild: true, dry_run: true });
  }

  function describe(job) {
    // A dry run of other settings says nothing of what would be applied here.
    if (!job?.request.rebuild || job.request.fields.length) return null;
    if (!job.result?.dry_run) return outcome(job);
    return [
      isStale ? warning("This preview may be out of date. Press Preview again.") : el("p.muted", {}, `Preview of ${moment(1000 * job.updated)}`),
      el("div", {}, apply),
      moves(job.result),
    ];
  }

  const element = fill(card("Apply what was learnt"),
    heading("Apply what was learnt", el("div.row.end", {}, preview)),
    el("p.muted", {}, "A verdict changes its own products at once. Applying clusters all offers again under the taught model, and keeps ids and corrections."),
    runner.element);

  function noteVerdict() {
    isStale = true;
    runner.redraw();
  }

  return { element, look: runner.look, noteVerdict };
}
