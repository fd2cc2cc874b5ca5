// Starts a clustering job, follows it and cancels it.

import { call, get, post } from "./api.js";
import { button, count, el, failure, fill, form, load, number } from "./dom.js";

const POLL_MILLISECONDS = 700;

/** `onEnd` is called when a job that was seen running has ended. */
export function jobCard(index, about, onEnd) {
  const content = el("div.job");
  const route = (job) => `jobs/${encodeURIComponent(job.id)}`;
  const field = el("select.grow", { "aria-label": "Field with the titles" },
    about.text_fields.map((name) => el("option", { selected: name === "title" }, name)));
  const tick = (text, title) => {
    const input = el("input", { type: "checkbox" });
    return { input, label: el("label", { title }, input, text) };
  };
  const rebuild = tick("Rebuild", "Cluster every offer afresh. Products keep their ids.");
  const consent = tick("Update in place", "Needed once for an index that `clustercar load` did not create. An update raises each offer's _version.");
  const standing = el("div.job");
  let timer;

  function start() {
    const asked = { index, rebuild: rebuild.input.checked, in_place: consent.input.checked };
    if (!about.settings) asked.fields = [field.value];
    load(content, () => post("jobs", asked).then(view, (error) => [failure(error), controls(true)]));
  }

  function controls(askConsent = !about.settings) {
    const run = el("button.primary", { "data-key": "job" }, about.settings ? "Run again" : "Cluster");
    return form(start, !about.settings && field, run, about.settings && rebuild.label, askConsent && consent.label);
  }

  async function follow(job) {
    if (!content.isConnected) return;
    const soon = await get(route(job)).catch(() => null);
    // Only the progress is drawn again, so that a press on Cancel is not lost.
    if (soon?.status === "running") return showProgress(soon);
    load(content, async () => {
      const now = soon ?? (await get(route(job)));
      if (now.status !== "running") await onEnd();
      return view(now);
    });
  }

  function showProgress(job) {
    clearTimeout(timer);
    timer = setTimeout(follow, POLL_MILLISECONDS, job);
    const { name, finished, total } = job.stages.at(-1) ?? { name: "Starting" };
    return fill(standing,
      el("p", {}, name, total ? el("span.muted", {}, ` ${number(finished)} of ${number(total)}`) : "…"),
      el("progress", { "aria-label": name, ...(total && { max: total, value: finished }) }));
  }

  function view(job) {
    if (job?.status !== "running") return [outcome(job), controls()];
    const cancel = () => load(content, () => call("DELETE", route(job)).then(view));
    const stop = job.cancelling ? "Stopping…" : button("Cancel", cancel, { "data-key": "job" });
    return [showProgress(job), el("div", {}, stop)];
  }

  load(content, () => get("jobs", { index }).then(({ jobs }) => view(jobs[0]), (error) => {
    if (error.status !== 403) throw error;
    return el("p.muted", {}, "Your role may not see this index's jobs.");
  }));
  return el("section.card", { "aria-label": "Clustering" }, el("header", {}, el("h2", {}, "Clustering")), content);
}

function outcome(job) {
  if (!job) return el("p.muted", {}, "A run writes a product id, label and score on each offer that needs one.");
  if (job.status === "failed") return failure({ message: job.error.reason });
  if (job.status === "cancelled") return el("p.muted", {}, "The last run was cancelled. The next goes on from there.");
  const { dry_run: dry, products, written } = job.result;
  const when = new Date(1000 * job.updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const found = `found ${count(products, "product")} and updated ${count(written, "offer")}`;
  return el("p.muted", {}, `The ${dry ? "dry run" : "run"} of ${when} ${found}.`);
}
