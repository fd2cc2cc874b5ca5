// Starts an index's job of one kind, follows it and cancels it.

import { current, link } from "./address.js";
import { call, get, pause, post } from "./api.js";
import { button, el, fill, muted, number, turnOff } from "./dom.js";
import { failure } from "./loading.js";
import { allSaved } from "./saving.js";

const POLL_MILLISECONDS = 600;

/**
 * `kind` is "products" or "topics". `describe` gives what to show of a job that has ended, or of
 * none. `onEnd` is called for each that was seen running.
 */
export function jobRunner(index, kind, { describe, onEnd }) {
  const element = el("div.job", { "aria-live": "polite" });
  const standing = el("div.job", { "aria-live": "off" });
  const starters = new Set();
  const route = (job) => `jobs/${encodeURIComponent(job.id)}`;
  let latest;
  let isBusy = false;

  function setBusy(busy) {
    isBusy = busy;
    for (const control of starters) turnOff(control, busy);
  }

  async function newest() {
    const { jobs } = await get("jobs", { index });
    return jobs.find((job) => (job.request.job ?? "products") === kind);
  }

  /** `find` gives the job to show. */
  async function attend(find) {
    if (isBusy) return;
    setBusy(true);
    try {
      latest = await find();
      if (latest?.status === "running") await follow();
      fill(element, describe(latest));
    } catch (error) {
      const isUnseen = find === newest && error.status === 403;
      const needsConsent = error.message.includes("`in_place`") && !current().settings;
      fill(element,
        isUnseen ? muted("Your role may not see this index's jobs.") : failure(error, () => attend(newest)),
        needsConsent && el("p", {}, link({ view: kind, index, settings: "open" }, "Open the settings")));
    }
    setBusy(false);
  }

  async function follow() {
    // Only the progress is drawn again, so that a press on Cancel is not lost.
    const cancel = button("Cancel", () => stop(cancel), {}, ".quiet");
    fill(element, el("div.row", {}, standing, cancel));
    while (latest.status === "running") {
      showProgress(latest);
      await pause(POLL_MILLISECONDS);
      latest = await get(route(latest)).catch((error) => {
        if (!error.isUnsure) throw error;
        return { ...latest, isSilent: true };
      });
    }
    await onEnd(latest);
  }

  function stop(cancel) {
    turnOff(cancel, true);
    call("DELETE", route(latest)).catch((error) => {
      turnOff(cancel, false);
      element.append(failure(error));
    });
  }

  function showProgress({ stages, cancelling, isSilent }) {
    const { name, finished, total } = stages.at(-1) ?? { name: "Starting" };
    const remark = isSilent ? " · no answer, still asking" : cancelling && " · stopping";
    fill(standing,
      el("p", {}, name, muted(total ? ` ${number(finished)} of ${number(total)}` : "…", remark)),
      el("progress", { "aria-label": name, ...(total && { max: total, value: finished }) }));
  }

  async function started(options) {
    showProgress({ stages: [] });
    fill(element, standing).scrollIntoView({ block: "nearest" });
    await allSaved();
    try {
      return await post("jobs", { index, ...(kind === "topics" && { job: kind }), ...options });
    } catch (error) {
      // The reply may have been lost, or a colleague was first. Either way there is a job to show.
      const found = (error.isUnsure || error.status === 409) && (await newest().catch(() => null));
      if (!found || (found.id === latest?.id && found.status !== "running")) throw error;
      if (found.status !== "running") await onEnd(found);
      return found;
    }
  }

  /** A button that is off while a job runs. */
  function starter(control) {
    starters.add(control);
    turnOff(control, isBusy);
    return control;
  }

  return {
    element,
    starter,
    look: () => attend(newest),
    start: (options) => attend(() => started(options)),
    redraw: () => isBusy || fill(element, describe(latest)),
  };
}
