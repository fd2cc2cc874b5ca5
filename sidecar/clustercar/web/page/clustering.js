// The card from which a job is run. Opened, it shows all settings and the examples of a dry run.

import { change, current, step } from "./address.js";
import { button, card, el, fill, heading, muted } from "./dom.js";
import { jobRunner } from "./job.js";
import { panel } from "./loading.js";
import { examples, outcome } from "./outcome.js";
import { settingsForm } from "./settings.js";

const TEXTS = {
  products: { name: "Clustering", purpose: "A run gives each new offer its product." },
  topics: { name: "Finding topics", purpose: "A run gives each new document its topic." },
};

/** `onWritten` is called after a job that may have changed the index. */
export function clusteringCard(index, kind, onWritten) {
  const element = card(TEXTS[kind].name, ".clustering");
  const settings = panel(el("div"), () => settingsForm(index, kind, runner));
  const runner = jobRunner(index, kind, { describe, onEnd });
  const again = runner.starter(button("Run again", () => runner.start({})));
  let layout;
  let isOpen = false;
  let runs = 0;

  function describe(job) {
    return job ? [outcome(job), isOpen && examples(job)] : el("p.muted", {}, TEXTS[kind].purpose);
  }

  async function onEnd({ request, status }) {
    if (request.dry_run) {
      if (isOpen) setTimeout(() => runner.element.scrollIntoView({ block: "nearest" }));
      return;
    }
    if (status === "done") runs += 1;
    await onWritten();
    if (status === "done" && !request.into && element.isConnected) change({ settings: null }, { replace: true });
  }

  /** Says whether the card is open, as it always is before the first run. */
  function sync({ hasResult, hasSettings, mayRun }) {
    const hasRun = hasResult || hasSettings;
    again.hidden = !hasSettings;
    isOpen = mayRun && (!hasRun || current().settings === "open");
    if (isOpen) settings.show(runs);
    if (layout === String([isOpen, hasRun, mayRun])) return isOpen;
    const isFirst = layout === undefined;
    layout = String([isOpen, hasRun, mayRun]);
    element.classList.toggle("open", isOpen);
    const toggle = step({ settings: !isOpen && "open" }, { class: "button", "data-key": "settings" }, isOpen ? "Close" : "Settings");
    if (!mayRun) fill(element, heading(TEXTS[kind].name), muted("This role may browse and search, and not run jobs or correct."));
    else if (isOpen) fill(element, heading(TEXTS[kind].name, hasRun && el("div.row.end", {}, toggle)), el("div.setup", {}, settings.element, runner.element));
    else fill(element, heading(TEXTS[kind].name, el("div.row.end", {}, again, toggle)), runner.element);
    if (mayRun && isFirst) runner.look();
    else runner.redraw();
    return isOpen;
  }

  return { element, sync };
}
