// A search, its groups as a list and a treemap, and the hits of the chosen group.

import { current, link, remember } from "./address.js";
import { get, search } from "./api.js";
import { button, count, el, empty, fill, form, load, number, percent } from "./dom.js";
import { marked, patternOf } from "./marks.js";
import { treemap } from "./treemap.js";

const WINDOWS = ["50", "100", "200", "500"];
const PAGE = 20;
const HUES = [186, 32, 262, 135, 345, 215, 52, 305, 12, 162, 238, 88];
const MAP = { width: 4, height: 3 };

export async function searchView(index) {
  const about = await get("fields", { index });
  const asked = current();
  const query = el("input.grow", {
    type: "search", value: asked.q, "aria-label": "Query", placeholder: `Search ${index}`,
  });
  const fields = el("input", { value: asked.fields ?? usualFields(about).join(", "), list: "fields" });
  const depth = el("select", {}, WINDOWS.map((size) => el("option", {}, size)));
  depth.value = WINDOWS.includes(asked.window) ? asked.window : "100";
  const collapse = el("input", { type: "checkbox", checked: asked.products === "yes" });
  const results = el("div");

  function run() {
    const request = {
      text: query.value.trim(),
      fields: fields.value.split(/[\s,]+/).filter(Boolean),
      window: Number(depth.value),
      products: collapse.checked,
    };
    load(results, () => answer(index, request));
  }

  function submit() {
    const products = collapse.checked && "yes";
    remember({ q: query.value, fields: fields.value, window: depth.value, products, group: null });
    run();
  }

  for (const control of [fields, depth, collapse]) control.addEventListener("change", submit);
  run();
  const options = el("div.row.options", {},
    el("label", {}, "Fields", fields),
    el("datalist", { id: "fields" }, about.text_fields.map((value) => el("option", { value }))),
    el("label", {}, "Hits to group", depth),
    about.settings && el("label", {}, collapse, "One row per product"));
  const box = form(submit, query, el("button.primary", {}, "Search"));
  return [el("section.card.query", { role: "search" }, box, options), results];
}

/** The fields that were clustered, or else those that usually hold prose. */
function usualFields({ settings, text_fields: all }) {
  const names = ["title", "name", "text", "snippet", "summary", "description", "body", "content"];
  const prose = names.filter((name) => all.includes(name));
  return settings?.fields ?? (prose.length ? prose : all.slice(0, 3));
}

async function answer(index, { text, fields, window, products }) {
  if (!fields.length) return empty("Name the fields to search", "Groups are made from their text.");
  if (!text) return empty("Type a query", "Its top hits are sorted into labelled groups.");
  const reply = await search(index, {
    query: { multi_match: { query: text, fields, type: "most_fields", lenient: true } },
    size: window,
    _source: false,
    fields,
    ext: { clusters: { fields, query: text, window }, ...(products && { products: {} }) },
  });
  if (!reply.hits.hits.length) {
    return empty(`Nothing matches “${text}”`, "Try fewer words, or other fields.");
  }
  return resultsOf(index, reply, fields);
}

const keyOf = (hit) => JSON.stringify([hit._index, hit._id]);

function groupsOf({ groups, ungrouped }) {
  const coloured = groups.map((group, place) => ({ ...group, style: { "--hue": HUES[place % HUES.length] } }));
  const rest = { label: "Other hits", phrases: [], hits: ungrouped, style: { "--chroma": "0%" } };
  return [...coloured, rest]
    .filter((group) => group.hits.length)
    .map((group) => ({ ...group, keys: new Set(group.hits.map(keyOf)), pattern: patternOf(group.phrases) }));
}

function resultsOf(index, reply, fields) {
  const groups = groupsOf(reply.clusters);
  const [side, hits] = [el("section.card.side", { "aria-label": "Groups" }), el("section.card", { "aria-label": "Hits" })];
  let chosen = groups.find((group) => group.label === current().group);
  let shown = PAGE;

  function choose(group) {
    chosen = group === chosen ? undefined : group;
    shown = PAGE;
    remember({ group: chosen?.label });
    draw();
  }

  const control = (kind, group, style) => el(`button.${kind}`, {
    "aria-pressed": group === chosen,
    "data-key": `${kind} ${group.label}`,
    title: [group.label, ...group.phrases.slice(1)].join(" · "),
    // The list offers the same choices, so the keyboard need not pass through the map too.
    tabindex: kind === "tile" ? -1 : null,
    style: { ...group.style, ...style },
    onclick: () => choose(group),
  }, el("span.name", {}, group.label), el("span.size", {}, number(group.hits.length)));

  function draw() {
    const bySize = groups.toSorted((a, b) => b.hits.length - a.hits.length);
    const boxes = treemap(bySize.map((group) => group.hits.length), MAP.width, MAP.height);
    const tiles = boxes.map(({ x, y, width, height }, place) => control("tile", bySize[place], {
      left: percent(x / MAP.width), top: percent(y / MAP.height),
      width: percent(width / MAP.width), height: percent(height / MAP.height),
    }));
    fill(side,
      el("header", {}, el("h2", {}, "Groups"), el("span.muted", {}, `${reply.clusters.took} ms`)),
      el("div.treemap", { "aria-hidden": true }, tiles),
      el("ul.groups", {}, groups.map((group) => el("li", {}, control("group", group)))));

    const kept = reply.hits.hits.filter((hit) => !chosen || chosen.keys.has(keyOf(hit)));
    const { value, relation } = reply.hits.total;
    const top = value > kept.length ? `the top ${kept.length} of ` : "";
    const all = top + (relation === "eq" ? "" : "over ") + count(value, "hit");
    const more = () => {
      shown += PAGE;
      draw();
    };
    fill(hits,
      el("header", {},
        el("h2", {}, chosen?.label ?? "All hits"),
        el("span.muted", {}, chosen ? count(kept.length, "hit") : all),
        chosen && button("Show all", () => choose(chosen), {}, ".quiet")),
      (reply.timed_out || reply._shards.failed > 0) && el("p.warning", {}, "Part of the index did not answer."),
      el("ol.hits", {}, kept.slice(0, shown).map((hit) => {
        const own = groups.filter((group) => group.phrases.length && group.keys.has(keyOf(hit)));
        return hitRow(index, hit, fields, own);
      })),
      kept.length > shown && button("Show more", more));
  }

  draw();
  return el("div.columns", {}, side, hits);
}

function hitRow(index, hit, fields, groups) {
  const [title, ...rest] = fields.map((field) => hit.fields?.[field]?.join(" · ")).filter(Boolean);
  const product = hit.product?.id;
  return el("li", {},
    el("h3", {}, marked(title ?? hit._id, groups)),
    rest.map((text) => el("p", {}, marked(text, groups))),
    el("div.row.tags", {},
      groups.map((group) => el("span.tag", { style: group.style }, group.label)),
      product && link({ index, product }, count(hit.product.offers, "offer"))));
}
