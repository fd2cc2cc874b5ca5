// Why two offers match or do not: the score against epsilon, and each term's weight.

import { count, el, heading, muted, percent } from "./dom.js";

export function explanation({ offer, other, explanation: why, runner_up: rival }, rivalActions) {
  const verdict = other && (why.same_product ? "One product" : "Different products");
  const level = el(why.score < why.epsilon ? "span.level.short" : "span.level", {
    style: { width: percent(why.score) },
  });
  return [
    heading("Explanation", verdict && muted(`${verdict}, score ${why.score.toFixed(2)}`)),
    el("dl.pair", {},
      el("dt", {}, "This offer"), el("dd", {}, offer.title),
      other && [el("dt", {}, "Against"), el("dd", {}, other.title)]),
    other && el("div.gauge", { role: "img", "aria-label": `Score ${why.score} against a threshold of ${why.epsilon}` },
      level, el("span.threshold", { style: { left: percent(why.epsilon) } }, `ε ${why.epsilon}`)),
    el("p", {}, why.reason),
    why.rules.map(({ name, effect }) => el("p.muted", {}, `Under ${name}, ${effect}.`)),
    el("div.charts", {},
      el("div", {}, el("h3", {}, "Terms"), chart(why)),
      why.evidence.length > 0 && el("div", {}, el("h3", {}, "Evidence"), contributions(why))),
    rival && el("div.row.rival", {},
      el("p.grow", {},
        muted("Runner-up: "), rival.label,
        muted(` · ${count(rival.offers, "offer")} · score ${rival.score.toFixed(2)}`)),
      el("div.row", {}, rivalActions)),
  ];
}

function chart({ shared, conflicting, unshared }) {
  const heaviest = Math.max(1e-9, ...[...shared, ...conflicting, ...unshared].map((term) => term.weight));
  const bars = (terms, kind, sign, describe) => terms.toSorted((a, b) => b.weight - a.weight).map((term) => el(`li.${kind}`, {},
    el("span.term", {}, [...new Set([term.term, term.other_term])].filter(Boolean).join(` ${sign} `)),
    el("span.weight", { style: { width: percent(term.weight / heaviest) } }),
    muted(term.weight.toFixed(2)),
    muted(describe(term))));
  return el("ul.terms", { "aria-label": "Terms and their weights" },
    bars(shared, "shared", "≈", () => "shared"),
    bars(conflicting, "conflict", "≠", () => "conflict"),
    bars(unshared, "unshared", "", (term) => (term.term ? "only here" : "only there")));
}

function contributions({ prior, evidence }) {
  return el("ul.evidence", { "aria-label": `How the evidence moved the probability from ${prior.toFixed(2)}` },
    evidence.filter(({ change }) => Math.abs(change) >= 0.005).map(({ name, change }) => el(change < 0 ? "li.conflict" : "li.shared", {},
      el("span.term", {}, name),
      el("span.weight", { style: { width: percent(Math.abs(change)) } }),
      muted(`${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(2)}`))));
}
