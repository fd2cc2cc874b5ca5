// One topic or parent: its typical documents, renaming and merging.

import { current, pager, skipped, step } from "./address.js";
import { post, search } from "./api.js";
import { button, card, count, el, empty, fill, form, heading, muted, warning } from "./dom.js";
import { hitRow } from "./hit.js";
import { panel } from "./loading.js";
import { soughtFor } from "./marks.js";
import { save } from "./saving.js";

const PAGE = 10;
const MOST_TYPICAL = 5;
const DEPTH = 10_000;

export function topicDetail(index, about, onChange) {
  const summary = el("div.stack");
  const documents = panel(el("div"), documentsPage);
  const element = fill(card("Topic", ".topic"), summary, documents.element);
  let drawn = null;
  let sought = [];

  /** Each of these routes gives the same result when it is sent twice. */
  function edit(route, body, told, undo) {
    return save({
      key: JSON.stringify([index, route, body]),
      doing: "Saving…",
      request: () => post(`topics/${route}`, { index, ...body }),
      async onSaved({ written, deferred }, note) {
        const effect = deferred ? "The documents show it after the next copy." : `${count(written, "document")} changed.`;
        note.done(`${told} ${effect}`, undo);
        await onChange();
        if (document.activeElement === document.body) element.focus({ preventScroll: true });
      },
    });
  }

  function renaming({ id, label }) {
    const name = el("input.grow", { value: label, maxlength: 200, "aria-label": "Name", placeholder: "Empty for the name that was found" });
    const back = () => edit("rename", { id, label }, `It is “${label}” again.`);
    const rename = () => {
      const given = name.value.trim();
      if (given !== label) edit("rename", { id, label: given }, given ? `Renamed to “${given}”.` : "It has its found name again.", back);
    };
    return form(".row", rename, name, el("button", {}, "Rename"));
  }

  function merging({ id, label, merged }, parents) {
    const option = (topic) => topic.id !== id && el("option", { value: topic.id }, topic.label);
    const other = el("select.grow", { "aria-label": "Topic to merge into this one", required: true },
      el("option", { value: "" }, "Take in another topic…"),
      parents.filter((parent) => parent.topics.some((topic) => topic.id !== id))
        .map((parent) => el("optgroup", { label: parent.label }, parent.topics.map(option))));
    const unmerge = () => edit("unmerge", { id }, `The topics in “${label}” stand alone again.`);
    function merge() {
      const guest = parents.flatMap((parent) => parent.topics).find((topic) => topic.id === other.value);
      // Unmerging parts every topic, so it is the undo only of the first merge.
      const isFirst = !merged.length && !guest.merged.length;
      edit("merge", { id, other: guest.id }, `Merged “${guest.label}” into “${label}”.`, isFirst && unmerge);
    }
    return form(".row", merge, other, el("button", {}, "Merge"),
      merged.length > 0 && button(`Unmerge ${count(merged.length + 1, "topic")}`, unmerge, {}, ".quiet"));
  }

  async function documentsPage({ id, field, fields, size, from, typical }) {
    if (!id) return null;
    const find = async (query, paging) => (await search(index, { query, ...paging, _source: false, fields })).hits.hits;
    const [members, named] = [{ term: { [field]: id } }, { ids: { values: typical } }];
    const [best, others] = await Promise.all([
      typical.length && !from ? find({ bool: { filter: [members, named] } }) : [],
      find({ bool: { filter: members, must_not: named } }, { from, size: PAGE }),
    ]);
    const listed = (title, hits) => hits.length > 0 && [
      el("h3.section", {}, title),
      el("ol.hits", { "aria-label": title }, hits.map((hit) => hitRow(index, hit, fields, { sought }))),
    ];
    const then = () => documents.element.scrollIntoView();
    const total = size - typical.length;
    return [
      listed("Typical documents", best.sort((a, b) => typical.indexOf(a._id) - typical.indexOf(b._id))),
      listed(typical.length ? "Other documents" : "Documents", others),
      pager("page", { from, size: PAGE, shown: others.length, total, more: from + PAGE < Math.min(total, DEPTH), then }),
    ];
  }

  function describe(topic, { parents, settings }) {
    const isParent = Boolean(topic.topics);
    const parent = isParent ? topic : parents.find(({ id }) => id === topic.parent_id);
    const hasKin = !isParent && (parent.topics.length > 1 || parent.label !== topic.label);
    sought = soughtFor([topic.label, ...(topic.phrases ?? [])], parent.style);
    return [
      heading(topic.label, muted(count(topic.size, "document"), isParent && ` in ${count(topic.topics.length, "topic")}`),
        hasKin && muted("under ", step({ topic: parent.id, page: null }, {}, parent.label))),
      topic.phrases?.length > 0 && el("p.muted", {}, topic.phrases.join(" · ")),
      settings && el("div.editing", {}, renaming(topic), !isParent && merging(topic, parents)),
    ];
  }

  function show(topic, listing) {
    const wanted = current().topic;
    element.hidden = !wanted && !listing.topics.length;
    if (topic !== drawn || !topic) {
      const none = wanted ? warning("This topic no longer exists.") : empty("Choose a topic", "Its typical documents are shown here.");
      fill(summary, topic ? describe(topic, listing) : none);
    }
    drawn = topic;
    return documents.show(topic ? {
      id: topic.id,
      size: topic.size,
      label: topic.label,
      typical: (topic.topics?.flatMap((each) => each.typical.slice(0, 1)).slice(0, MOST_TYPICAL) ?? topic.typical).map(({ id }) => id),
      field: `clustercar.topic.${topic.topics ? "parent_id" : "id"}`,
      fields: listing.settings?.fields ?? about.suggested_fields,
      from: skipped("page", PAGE, DEPTH),
    } : {});
  }

  return { element, show };
}
