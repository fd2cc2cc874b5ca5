// The search view: a query's groups, and the hits of the chosen one.

import { change, current, pager, skipped, step } from "./address.js";
import { search } from "./api.js";
import { card, count, el, empty, fill, heading, muted, number, warning } from "./dom.js";
import { hitRow } from "./hit.js";
import { arrowed } from "./keys.js";
import { panel } from "./loading.js";
import { soughtFor, soughtWords } from "./marks.js";
import { searchForm, unweighted } from "./search-form.js";
import { GREY, colourAt, tiles } from "./tiles.js";

const PAGE = 20;
const DEPTH = 10_000;
const MAP_RATIO = 3 / 2;

const keyOf = (hit) => JSON.stringify([hit._index, hit._id]);
const quoted = (names) => names.map((name) => `“${name}”`).join(", ");

export function searchView(index, about) {
  const asking = searchForm(index, about, () => results.reload());
  let found;
  const results = panel(el("div.stack"), async (asked, isWanted) => {
    found = undefined;
    if (!asked.fields.length) return empty("Tick the fields to search", "Groups are made from their text.");
    if (!asked.text) return empty("Type a query", "Its top hits are sorted into labelled groups.");
    const { text: query, window, language } = asked;
    const clusters = { fields: asked.fields.map(unweighted), query, window, language, depth: 2, show_languages: true };
    const reply = await search(index, bodyOf(asked, { clusters }));
    const remarks = remarksOn(index, about, asked, reply);
    if (!reply.hits.hits.length) return [remarks, empty(`Nothing matches “${query}”`, "Try fewer words, or other fields.")];
    const made = resultsOf(index, asked, reply);
    if (isWanted()) await (found = made).sync();
    return [remarks, made.element];
  });

  async function sync() {
    asking.sync();
    await results.show(asking.asked());
    await found?.sync();
  }

  return { content: [asking.element, results.element], sync };
}

function bodyOf({ text, fields, products }, { clusters, filter, from = 0 }) {
  const must = { multi_match: { query: text, fields, type: "most_fields", lenient: true } };
  return {
    query: filter ? { bool: { must, filter } } : must,
    from,
    size: PAGE,
    _source: false,
    fields: fields.map(unweighted),
    // A row's count is then that of the product to which it leads.
    ext: clusters || products ? { clusters, products: products ? { among: "all" } : undefined } : undefined,
  };
}

function remarksOn(index, { types }, { fields, language }, reply) {
  const isKnown = (name) => Object.keys(types).some((known) => name === known || name.startsWith(`${known}.`));
  const unknown = fields.map(unweighted).filter((name) => !isKnown(name));
  const blank = (reply.clusters.empty_fields ?? []).filter(isKnown);
  const [spoken] = reply.clusters.languages ?? [];
  const isOverruled = language && spoken && ![spoken.code, spoken.name.toLowerCase(), "auto"].includes(language.toLowerCase());
  return [
    isOverruled && warning(`Most hits are plainly in ${spoken.name}, and were read so.`),
    unknown.length > 0 && warning(`${index} has no field ${quoted(unknown)}. Tick others under Fields.`),
    blank.length > 0 && warning(`No grouped hit has text in ${quoted(blank)}.`),
    (reply.timed_out || reply._shards.failed > 0) && warning("Part of the index did not answer."),
  ];
}

function groupsOf({ groups, ungrouped }, query) {
  const prepared = (group, style) => ({
    ...group,
    style,
    keys: new Set(group.hits.map(keyOf)),
    sought: soughtFor(group.phrases, style, query),
    groups: (group.groups ?? []).map((part) => prepared(part, style)),
  });
  const byIndex = [...Map.groupBy(ungrouped, (hit) => hit._index)];
  const should = byIndex.map(([name, hits]) => ({ bool: { filter: [{ term: { _index: name } }, { ids: { values: hits.map((hit) => hit._id) } }] } }));
  const rest = { label: "Other hits", phrases: [], size: ungrouped.length, hits: ungrouped, filter: { bool: { should } } };
  return [...groups.map((group, place) => prepared(group, colourAt(place))), prepared(rest, GREY)].filter((group) => group.size);
}

function resultsOf(index, asked, first) {
  const groups = groupsOf(first.clusters, asked.text);
  const side = card("Groups", ".side");
  const hits = panel(card("Hits"), hitsPage);
  const addressOf = (group, part) => ({ group: group?.label, subgroup: part?.label, page: null });

  function chosenBy({ group: label, subgroup }) {
    const group = groups.find((each) => each.label === label);
    const part = group?.groups.find((each) => each.label === subgroup);
    return { group, part, lost: (!group && label) || (!part && subgroup) };
  }

  async function showHits() {
    await sync();
    const { top } = hits.element.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) hits.element.scrollIntoView();
  }

  function drawGroups() {
    const { group: chosen, part: chosenPart } = chosenBy(current());
    const row = (group, part) => {
      const { label, size, phrases, style, groups: parts } = part ?? group;
      const isChosen = group === chosen && part === chosenPart;
      const beneath = [...phrases.slice(1), !part && group !== chosen && parts.length > 0 && count(parts.length, "sub-group")];
      return el(part ? "li.part" : "li", {},
        step(addressOf(group, part), { class: "group hued", style, "aria-current": isChosen, "data-key": `${group.label} ${part?.label}`, then: showHits },
          el("span.name", {}, label, el("small.muted", {}, beneath.filter(Boolean).join(" · "))),
          el("span.size", {}, number(size))));
    };
    const rows = groups.flatMap((group) => [row(group), ...(group === chosen ? group.groups.map((part) => row(group, part)) : [])]);
    const tile = (group) => ({
      ...group,
      isChosen: group === chosen,
      onclick() {
        change(addressOf(group === chosen ? undefined : group));
        showHits();
      },
    });
    const { window, languages } = first.clusters;
    const spoken = languages.map(({ name }) => name).join(", ");
    fill(side,
      heading("Groups", muted(`of ${count(window, "hit")}, read as ${spoken}`)),
      tiles(groups.map(tile), MAP_RATIO),
      arrowed(el("ul.groups", {}, rows), rows.find((each) => each.querySelector('[aria-current="true"]'))));
  }

  async function hitsPage({ from, ...address }) {
    const { group, part, lost } = chosenBy(address);
    const chosen = part ?? group;
    const reply = chosen || from ? await search(index, bodyOf(asked, { filter: chosen?.filter, from })) : first;
    const { value: total, relation } = reply.hits.total;
    const words = soughtWords(asked.text);

    function row(hit) {
      const holding = (among) => among.filter((each) => each.phrases.length && (each === chosen || each === group || each.keys.has(keyOf(hit))));
      const own = holding(groups).flatMap((each) => [each, ...holding(each.groups)]);
      const sought = [...own.toReversed().flatMap((each) => each.sought), ...words];
      return hitRow(index, hit, asked.fields.map(unweighted), { sought, groups: own });
    }

    const size = (relation === "eq" ? "" : "about ") + count(total, asked.products ? "product" : "hit");
    const more = from + PAGE < Math.min(total, DEPTH);
    return [
      heading(chosen?.label ?? "All hits", muted(part && `in ${group.label} · `, size),
        chosen && el("div.row.end", {}, step(addressOf(), {}, "Show all"))),
      lost && warning(`The group “${lost}” no longer forms for this search, so ${group ? "its parent's" : "all"} hits are shown.`),
      chosen?.phrases.length > 1 && el("p.muted", {}, `Also: ${chosen.phrases.slice(1).join(" · ")}`),
      group?.groups.length > 0 && el("ul.chips.start", { "aria-label": "Sub-groups" }, group.groups.map((each) =>
        el("li", {}, step(addressOf(group, each === part ? undefined : each), { "aria-current": each === part, "data-key": each.label }, each.label, muted(` ${each.size}`))))),
      el("ol.hits", {}, reply.hits.hits.map(row)),
      pager("page", { from, size: PAGE, shown: reply.hits.hits.length, more, then: showHits }),
    ];
  }

  let drawn;
  function sync() {
    const { group, subgroup } = current();
    if (drawn !== JSON.stringify([group, subgroup])) drawGroups();
    drawn = JSON.stringify([group, subgroup]);
    return hits.show({ group, subgroup, from: skipped("page", PAGE, DEPTH) });
  }

  return { element: el("div.columns", {}, side, hits.element), sync };
}
