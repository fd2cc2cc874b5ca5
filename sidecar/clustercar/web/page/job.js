// Starts a clustering job, follows it and cancels it.

import { call, get, post } from "./api.js";
import { button, el, failure, fill, form, load, number } from "./dom.js";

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
  let timer;

  function start() {
    const asked = { index, rebuild: rebuild.input.checked, in_place: consent.input.checked };
    if (!about.settings) asked.fields = [field.value];
    load(content, () => post("jobs", asked).then(view, (error) => [failure(error), controls()]));
  }

  function controls() {
    const run = el("button.primary", { "data-key": "job" }, about.settings ? "Run again" : "Cluster");
    return form(start, !about.settings && field, run, about.settings && rebuild.label, consent.label);
  }

  function follow(job) {
    if (!content.isConnected) return;
    load(content, async () => {
      const now = await get(route(job));
      if (now.status !== "running") await onEnd();
      return view(now);
    });
  }

  function view(job) {
    clearTimeout(timer);
    if (job?.status !== "running") return [outcome(job), controls()];
    timer = setTimeout(follow, POLL_MILLISECONDS, job);
    const { name, finished, total } = job.stages.at(-1) ?? { name: "Starting" };
    const cancel = () => load(content, () => call("DELETE", route(job)).then(view));
    return [
      el("p", {}, name, total ? el("span.muted", {}, ` ${number(finished)} of ${number(total)}`) : "…"),
      el("progress", { "aria-label": name, ...(total && { max: total, value: finished }) }),
      el("div", {}, job.cancelling ? "Stopping…" : button("Cancel", cancel, { "data-key": "job" })),
    ];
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
  const when = new Date(1000 * job.updated).toLocaleString();
  return el("p.muted", {}, `The last run ended at ${when}, after ${Math.ceil(job.updated - job.started)} s.`);
}
