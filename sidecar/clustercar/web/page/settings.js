// The form with every setting of a job. The sidecar says which there are.

import { get } from "./api.js";
import { controlFor } from "./controls.js";
import { button, el, empty, form, muted } from "./dom.js";
import { labelOf } from "./labels.js";

const USUAL = /^(fields|(merchant|identifier|brand|description|price|currency|vector)_field|granularity|language)$/;
const OF_THE_RUN = {
  rebuild: { kind: "flag", help: "Start afresh. Ids, names and corrections are kept" },
  in_place: { kind: "flag", help: "Needed once. Writing raises each document's _version, which breaks a feed that sets its own versions" },
  into: { kind: "text", help: "A new index that gets the result, while this one stays as it is" },
  alias: { kind: "text", help: "Is switched to that copy" },
};
const TOPIC_DEFAULTS = { granularity: 1, vector_field: "" };

export async function settingsForm(index, kind, runner) {
  const [setup, { languages }] = await Promise.all([get("setup", { index, job: kind }), kind === "topics" ? get("languages") : {}]);
  if (!setup.fields.length) return empty("This index is empty", "Fill it first, so that there are fields to choose from.");
  const values = setup.stored ?? setup.guess;
  const entry = (setting) => ({ ...setting, ...controlFor(setting, values[setting.name], { ...setup, languages }) });
  const settings = setup.settings.map(entry);
  const run = Object.fromEntries(Object.entries(OF_THE_RUN).map(([name, each]) => [name, entry({ name, ...each })]));
  const readAll = (entries) => entries.map(({ read }) => read());
  const telling = () => JSON.stringify(readAll(settings.filter((each) => each.needs_rebuild)));
  const asStored = telling();
  const remark = muted();

  function check() {
    const needsRebuild = Boolean(setup.stored) && telling() !== asStored;
    if (needsRebuild !== run.rebuild.element.disabled) run.rebuild.element.checked = needsRebuild;
    run.rebuild.element.disabled = needsRebuild;
    remark.textContent = needsRebuild ? "This change takes a rebuild." : "";
  }

  function start(isDry) {
    const given = Object.fromEntries(settings.map((each) => [each.name, each.read() ?? unset(each, kind)]));
    if (!element.reportValidity()) return;
    const { rebuild, ...writing } = Object.fromEntries(Object.values(run).map(({ name, read }) => [name, read()]));
    runner.start({ ...given, rebuild, ...(isDry ? { dry_run: true } : writing) });
  }

  function row({ name, help, element: control }) {
    const label = name === "fields" ? (kind === "topics" ? "Text" : "Title") : labelOf(name);
    const saysNoMore = help.toLowerCase() === `the ${label.toLowerCase()}`;
    return el("div.setting", {},
      el("div", {},
        el("label", { for: `setting-${name}` }, label),
        !setup.stored && setup.guess[name] && el("span.tag", {}, "guessed"),
        !saysNoMore && el("p.muted", {}, help.replaceAll("`", "").replace(", in TOML", ", as a JSON list"))),
      control);
  }

  const [usual, rare] = [true, false].map((wanted) => settings.filter(({ name }) => USUAL.test(name) === wanted));
  const inUse = rare.filter(({ choices, read }) => (choices ? read() !== choices[0] : read())).map(({ name }) => labelOf(name));
  const element = form(".settings", () => start(false),
    usual.map(row),
    el("details", {},
      el("summary", {}, "More settings", inUse.length > 0 && muted(` · ${inUse.join(", ")}`)),
      [...rare, run.into, run.alias].map(row)),
    setup.stored && row(run.rebuild),
    setup.needs_in_place && row(run.in_place),
    el("div.row.actions", {},
      runner.starter(el("button.primary", {}, setup.stored ? "Save and run" : kind === "topics" ? "Find topics" : "Cluster")),
      runner.starter(button("Dry run", () => start(true))),
      remark));
  // The browser can point at a wrong value only if it is not folded away.
  element.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), { capture: true });
  for (const name of ["input", "change"]) element.addEventListener(name, check);
  return element;
}

/** What ends a setting. Left out, some would keep their stored value. */
function unset({ name, needs_rebuild: needsRebuild }, kind) {
  if (kind === "topics") return TOPIC_DEFAULTS[name] ?? [];
  return needsRebuild ? null : "";
}
