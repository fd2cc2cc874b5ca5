// What a job that has ended found and did.

import { link } from "./address.js";
import { count, el, moment, muted, number, warning } from "./dom.js";
import { withLabels } from "./labels.js";
import { failure } from "./loading.js";

export function outcome(job) {
  if (job.status === "failed") return failure({ message: job.error.reason });
  if (job.status === "cancelled") return el("p.muted", {}, "The last run was cancelled. The next goes on from there.");
  const { result, request } = job;
  const isOfTopics = request.job === "topics";
  const noun = isOfTopics ? "document" : "offer";
  const found = isOfTopics ? count(result.topics, "topic") : count(result.products, "product");
  const when = moment(1000 * job.updated);
  if (result.dry_run) {
    return el("p", {}, `The dry run of ${when} found ${found} among ${count(result[`${noun}s`], noun)}. It changed nothing.`);
  }
  const done = request.into
    ? ["copied them into ", link({ view: isOfTopics && "topics", index: request.into }, request.into)]
    : `updated ${count(result.written, noun)}`;
  const moved = result.moved > 0 && ` ${count(result.moved, "offer")} changed product.`;
  return el("p.muted", {}, `The run of ${when} found ${found} and `, done, ".", moved);
}

/** The examples by which to judge a dry run. */
export function examples({ result }) {
  if (!result) return null;
  const listed = (title, items, row) => items?.length > 0 && [el("h3", {}, title), el("ul.examples", {}, items.map(row))];
  const sizes = Object.entries(result.sizes ?? {}).filter(([, products]) => products);
  return [
    result.lost_names?.length > 0 && warning(`These named topics were not found again: ${result.lost_names.join(", ")}.`),
    result.rebuild_would_gain && el("p.muted", {}, withLabels(result.rebuild_would_gain)),
    result.dry_run && [
      sizes.length > 0 && el("p.muted", {}, `By number of offers: ${sizes.map(([size, products]) => `${number(products)} of ${size}`).join(", ")}.`),
      result.moved > 0 && moves(result),
      listed("The weakest matches", result.weakest, ({ label, weakest_title: title, score }) =>
        el("li", {}, el("span", {}, title), muted(`in ${label} · score ${score.toFixed(2)}`))),
      listed("The largest topics", result.largest, ({ label, size }) => el("li", {}, el("span", {}, label, muted(` · ${number(size)}`)))),
    ],
  ];
}

export function moves({ moved, moves: largest, offers }) {
  const row = ({ title, offers: size, leaves, joins }) => el("li", {},
    el("span", {}, title, size > 1 && muted(` and ${size - 1} more`)),
    leaves && el("span.muted", {}, el("span.tag.leaves", {}, "leaves"), leaves),
    joins && el("span.muted", {}, el("span.tag.joins", {}, "joins"), joins));
  return [
    el("h3", {}, moved ? `${number(moved)} of ${count(offers, "offer")} would change product` : "No offer would change product"),
    el("ul.examples", {}, largest.map(row)),
  ];
}
