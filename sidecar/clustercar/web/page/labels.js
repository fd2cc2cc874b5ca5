// What the page calls the keys of the API, in forms and in the sidecar's messages.

const LABELS = {
  fields: "Title or text",
  merchant_field: "Shop",
  identifier_field: "Identifiers",
  attribute_field: "Attributes",
  record_field: "Further attributes",
  price_if: "Prices count if",
  master: "Master index",
  epsilon: "Threshold ε",
  eta: "Threshold η",
  vector_field: "Embeddings",
  exclude_labels: "Excluded labels",
  in_place: "Update in place",
  into: "Copy into",
  q: "Find products",
};

export function labelOf(key) {
  const words = key.replace(/_field$/, "").replaceAll("_", " ");
  return Object.hasOwn(LABELS, key) ? LABELS[key] : words[0].toUpperCase() + words.slice(1);
}

/** A message writes keys in backticks, and what the user gave in quotes or as an unknown field. */
export function withLabels(message) {
  const keys = /(?<!\w)'[^']+'(?!\w)|unknown field `[^`]*`|`([a-z][a-z_]*)(?:\[(\d+)\])?(?:\.(\w+))?[^`]*`/g;
  const labelled = (whole, key, place, part) =>
    (key ? [part && `${part} in`, place && `entry ${Number(place) + 1} of`, `“${labelOf(key)}”`].filter(Boolean).join(" ") : whole);
  return message.replace(/^Cannot use the (body|query string): /, "Cannot use this: ").replace(keys, labelled);
}
