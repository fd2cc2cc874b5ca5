// The topics view: an index's topics as a tree and a treemap, and the chosen one.

import { announceChange, change, current, step } from "./address.js";
import { get } from "./api.js";
import { clusteringCard } from "./clustering.js";
import { card, el, empty, figures, fill, isNarrow, number } from "./dom.js";
import { arrowed } from "./keys.js";
import { panel } from "./loading.js";
import { colourAt, tiles } from "./tiles.js";
import { topicDetail } from "./topic.js";

const MAP_RATIO = { wide: 3, narrow: 4 / 3 };

export function topicsView(index, about) {
  const clustering = clusteringCard(index, "topics", reload);
  const detail = topicDetail(index, about, reload);
  const [tree, map] = [card("Topics", ".master"), card("Treemap", ".map")];
  const counts = panel(card("Documents", ".catalogue"), listTopics);
  const back = step({ topic: null, page: null }, { class: "back" }, "← All topics");
  const workspace = el("div.workspace.topics", {}, tree, el("div.detail", {}, back, map, detail.element));
  const content = el("div.view", {}, el("div.overview", {}, counts.element, clustering.element), workspace);
  let listing;

  async function listTopics() {
    const found = await get("topics", { index });
    listing = { ...found, parents: parentsOf(found.topics) };
    queueMicrotask(draw);
    return figures(
      ["documents", number(found.documents)],
      ["topics", number(found.topics.length)],
      ["without a topic", number(found.without_topic)]);
  }

  function show() {
    detail.element.focus({ preventScroll: true });
    (isNarrow() ? back : detail.element).scrollIntoView({ block: isNarrow() ? "end" : "nearest" });
  }

  function draw() {
    clustering.element.hidden = workspace.hidden = !listing;
    if (!listing) return undefined;
    const { parents, topics, settings } = listing;
    const hasSettings = Boolean(settings);
    workspace.hidden = clustering.sync({ hasResult: topics.length > 0, hasSettings, mayRun: hasSettings || !about.only_browses });
    const wanted = current().topic;
    const chosen = [...parents, ...topics].find(({ id, merged }) => id === wanted || merged?.includes(wanted));
    content.classList.toggle("has-detail", Boolean(wanted) && !workspace.hidden);
    content.classList.toggle("has-panes", !workspace.hidden);

    const row = (topic, style, isPart) => el(isPart ? "li.part" : "li", {},
      step({ topic: topic.id, page: null }, { class: "group hued", style, "aria-current": topic === chosen, "data-key": topic.id, then: show },
        el("span.name", {}, topic.label), el("span.size", {}, number(topic.size))));
    // A parent with one topic of its own name would only repeat it.
    const rows = parents.flatMap((parent) => (parent.topics.length === 1 && parent.topics[0].label === parent.label
      ? [row(parent.topics[0], parent.style)]
      : [row(parent, parent.style), ...parent.topics.map((topic) => row(topic, parent.style, true))]));
    const active = rows.find((each) => each.querySelector('[aria-current="true"]'));
    const scrolled = tree.firstChild?.scrollTop ?? 0;
    fill(tree, topics.length ? arrowed(el("ul.groups.rows", {}, rows), active) : empty("No topics", "Too few documents resemble each other, or none were sought yet."));
    tree.firstChild.scrollTop = scrolled;
    active?.scrollIntoView({ block: "nearest" });

    const tile = (topic) => ({
      ...topic,
      isChosen: topic === chosen || topic.parent_id === chosen?.id,
      onclick() {
        change({ topic: topic.id, page: null });
        show();
      },
    });
    const regions = parents.map((parent) => ({ ...parent, parts: parent.topics.map(tile) }));
    fill(map, topics.length > 0 && tiles(regions, MAP_RATIO[isNarrow() ? "narrow" : "wide"]));
    return workspace.hidden ? undefined : detail.show(chosen, listing);
  }

  async function reload() {
    announceChange("topics");
    await counts.reload();
  }

  async function sync() {
    clustering.element.hidden = !listing;
    await counts.show(index);
    await draw();
  }

  return { content, sync };
}

function parentsOf(topics) {
  const parents = [...Map.groupBy(topics, (topic) => topic.parent_id)].map(([id, own]) => ({
    id,
    label: own[0].parent_label,
    size: own.reduce((sum, topic) => sum + topic.size, 0),
    topics: own,
  }));
  return parents.sort((a, b) => b.size - a.size).map((parent, place) => ({ ...parent, style: colourAt(place) }));
}
