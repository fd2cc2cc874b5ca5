// One control for each kind of setting. Each is `{ element, read }`, and reads null when empty.

import { el, fill, muted, select } from "./dom.js";

const RULES = '[{"synonyms": ["tv", "television"]}, {"must_agree": ["colour"]}]';

export function controlFor(setting, value, known) {
  const named = { id: `setting-${setting.name}` };
  if (setting.kind === "field") return fieldChoice(setting, [value ?? []].flat(), known.fields, named);
  if (setting.kind === "flag") return flag(value, named);
  if (setting.kind === "language") return choice(languageChoices(known.languages), value, named);
  if (setting.choices) return choice(setting.choices.map((each) => [each, each]), value, named);
  if (setting.kind === "rules") return rules(value, named);
  if (setting.kind === "synonyms") return synonyms(value, named);
  if (setting.repeats) return lines([value ?? []].flat(), { placeholder: "One on each line", ...named });
  if (setting.kind === "number") return amount(value, named);
  const input = el("input", { value, spellcheck: "false", ...named });
  return { element: input, read: () => input.value.trim() || null };
}

export const languageChoices = (languages) => [["auto", "Detect"], ...languages.map(({ code, name }) => [code, name])];

function flag(value, named) {
  const input = el("input", { type: "checkbox", checked: Boolean(value), ...named });
  return { element: input, read: () => input.checked };
}

function amount(value, named) {
  const input = el("input", { type: "number", step: "any", value, placeholder: "Default", ...named });
  return { element: input, read: () => (input.value ? input.valueAsNumber : null) };
}

/** A stored value that is not among the choices is kept. */
function choice(choices, value, attributes) {
  const isListed = !value || choices.some(([each]) => each === value);
  const input = select(isListed ? choices : [...choices, [value, value]], value, attributes);
  return { element: input, read: () => input.value || null };
}

function lines(values, attributes) {
  const input = el("textarea", { rows: 2, spellcheck: "false", ...attributes }, values.join("\n"));
  const read = () => input.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return { element: input, read: () => (read().length ? read() : null) };
}

function synonyms(sets, named) {
  const text = lines((sets ?? []).map((set) => set.join(", ")), { placeholder: "Sofa, couch, settee", ...named });
  const phrasesOf = (line) => line.split(",").map((phrase) => phrase.trim()).filter(Boolean);
  return { element: text.element, read: () => text.read()?.map(phrasesOf) ?? null };
}

function rules(value, named) {
  const text = value ? `[\n${value.map((rule) => JSON.stringify(rule)).join(",\n")}\n]` : "";
  const input = el("textarea", { rows: 3, spellcheck: "false", placeholder: RULES, ...named }, text);
  function read() {
    input.setCustomValidity("");
    try {
      return input.value.trim() ? JSON.parse(input.value) : null;
    } catch {
      input.setCustomValidity(`Write the rules as a JSON list, such as ${RULES}`);
      return null;
    }
  }
  return { element: input, read };
}

/** A list of fields always ends with an empty choice, by which one is added. */
function fieldChoice({ name, repeats }, chosen, fields, named) {
  const element = el("div.fields");
  const choices = fields.map((field) => [field.name, `${field.name} (${field.type})`]);

  function row(value, place) {
    const onchange = (event) => {
      chosen = [...new Set(chosen.toSpliced(place, 1, event.target.value).filter(Boolean))];
      draw();
    };
    const attributes = { onchange, "data-key": place, required: name === "fields" && !chosen.length };
    const none = place && !value ? "Add another…" : "None";
    const naming = place ? { "aria-label": `Further field ${place} for ${name.replaceAll("_", " ")}` } : named;
    const samples = fields.find((field) => field.name === value)?.samples;
    return [
      choice([["", none], ...choices], value, { ...attributes, ...naming }).element,
      el("span.samples", {}, samples && (samples.length ? samples.map((text) => el("span", { title: text }, text)) : muted("No value in the sample"))),
    ];
  }

  const draw = () => fill(element, (repeats || !chosen.length ? [...chosen, ""] : chosen).map(row));
  draw();
  return { element, read: () => (chosen.length ? (repeats ? chosen : chosen[0]) : null) };
}
