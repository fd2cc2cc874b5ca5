// The query and its options, and how they stand in the address.

import { change, current } from "./address.js";
import { get } from "./api.js";
import { languageChoices } from "./controls.js";
import { el, fill, form, select } from "./dom.js";

const WINDOWS = [["", "Automatic"], ...["50", "100", "200", "500", "1000"].map((size) => [size, size])];
const WEIGHT = /\^\d+(\.\d+)?$/;

export const unweighted = (field) => field.replace(WEIGHT, "");

/** Commas part the fields, and so do spaces where they belong to no field's name. */
function fieldsIn(text, types) {
  const parts = text.split(/(?<!\\),/).map((part) => part.replaceAll("\\,", ",").trim());
  const isKnown = (part) => Object.hasOwn(types, unweighted(part));
  const split = parts.flatMap((part) => (!isKnown(part) && part.split(/\s+/).some(isKnown) ? part.split(/\s+/) : part));
  return [...new Set(split.filter(unweighted))];
}

const spelt = (fields) => fields.map((field) => field.replaceAll(",", "\\,")).join(",") || ",";

/** `onRepeat` is called when the same search is asked for again. */
export function searchForm(index, about, onRepeat) {
  const usual = about.settings?.fields ?? about.suggested_fields;
  const query = el("input.grow", { type: "search", maxlength: 10_000, "aria-label": "Query", placeholder: `Search ${index}`, "data-shortcut": "/" });
  const [summary, ticks] = [el("summary"), el("div.ticks")];
  const written = el("input.grow", { spellcheck: "false", onchange: () => submit({ fields: spelt(fieldsIn(written.value, about.types)) }) });
  const language = select(languageChoices([]), "auto", { onchange: () => submit({ language: language.value !== "auto" && language.value }) });
  const depth = select(WINDOWS, "", { onchange: () => submit({ window: depth.value }) });
  const collapse = el("input", { type: "checkbox", onchange: () => submit({ products: collapse.checked && "yes" }) });
  let shownQuery;

  function submit(changes = {}) {
    const before = location.search;
    change({ q: query.value.trim(), ...changes, group: null, subgroup: null, page: null });
    if (location.search === before) onRepeat();
  }

  /** The search that the address asks for. `window` is left out unless it was chosen. */
  function asked() {
    const given = current();
    return {
      text: given.q ?? "",
      fields: given.fields ? fieldsIn(given.fields, about.types) : usual,
      window: WINDOWS.some(([size]) => size && size === given.window) ? Number(given.window) : undefined,
      language: given.language,
      products: given.products === "yes" && about.has_products,
    };
  }

  function tick(name, fields) {
    const onchange = (event) => {
      const others = fields.filter((field) => unweighted(field) !== name);
      submit({ fields: spelt(event.target.checked ? [...others, name] : others) });
    };
    const checked = fields.map(unweighted).includes(name);
    return el("label", {}, el("input", { type: "checkbox", checked, onchange, "data-key": name }), name);
  }

  function sync() {
    const { text, fields, window, language: code, products } = asked();
    if (text !== shownQuery) query.value = shownQuery = text;
    summary.textContent = `Fields: ${fields.join(", ") || "none"}`;
    written.value = fields.map((field) => spelt([field])).join(", ");
    fill(ticks, [...new Set([...about.text_fields, ...usual])].map((name) => tick(name, fields)));
    const spoken = [...language.options].find((each) => [each.value, each.text.toLowerCase()].includes(code?.toLowerCase()));
    language.value = spoken?.value ?? "auto";
    depth.value = window ?? "";
    collapse.checked = products;
  }

  get("languages").then(({ languages }) => {
    fill(language, [...select(languageChoices(languages)).options]);
    if (language.isConnected) sync();
  }, () => {});

  const element = el("section.card.query", { role: "search" },
    form(".row", submit, query, el("button.primary", {}, "Search")),
    el("div.row.options", {},
      el("details", {}, summary, ticks, el("label", {}, "In order, with weights such as title^2", written)),
      el("label", {}, "Language", language),
      el("label", {}, "Hits to group", depth),
      about.has_products && el("label", {}, collapse, "One row per product")));
  return { element, asked, sync };
}
