"""The fields that we write onto users' documents."""

from typing import Any

NAMESPACE = "clustercar"
"""The one object of a document that is ours, and the key of our marks in a mapping's `_meta`."""

PRODUCT_FIELDS: dict[str, Any] = {
    "id": {"type": "keyword"},
    "label": {"type": "keyword"},
    "score": {"type": "float"},
}
PRODUCT_ID, PRODUCT_LABEL, PRODUCT_SCORE = (f"{NAMESPACE}.{name}" for name in PRODUCT_FIELDS)
SEAL = "seal"
SEAL_FIELD = {SEAL: {"type": "keyword", "index": False}}
"""Only on an offer that was matched on its way in."""

TOPIC = "topic"
TOPIC_FIELDS: dict[str, Any] = {
    f"{TOPIC}.{name}": {"type": "keyword"} for name in ("id", "label", "parent_id", "parent_label")
}
TOPIC_ID = f"{NAMESPACE}.{TOPIC}.id"


def currency_field(price_field: str) -> str:
    """Where `load` keeps the currency that it parts from an amount."""
    return f"{price_field}_currency"
