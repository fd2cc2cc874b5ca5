"""The engine query that searches a question's variants."""

from typing import Any

from clustercar.text.languages import Language
from clustercar.topics.expansion import variants


def expanded(
    query: dict[str, Any], text: str, fields: list[str], language: str | Language
) -> dict[str, Any]:
    """The caller's query must still match, so each of its filters holds."""
    should = [
        {"multi_match": {"query": v.text, "fields": fields, "boost": v.weight, "lenient": True}}
        for v in variants(text, language)
    ]
    return {"bool": {"must": [query], "should": should}} if should else query
