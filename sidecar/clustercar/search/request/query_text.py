"""The words that a search looks for, read from its query."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from clustercar.engine.client import Json

MAX_QUERY_LENGTH = 10_000

_PER_FIELD = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "neural")
_PLAIN = ("multi_match", "combined_fields", "semantic", "sparse_vector", "text_embedding")
_WITH_SYNTAX = ("query_string", "simple_query_string")
# Retrievers that take the words themselves, beside any retrievers of their own.
_RETRIEVERS = ("linear", "rrf", "text_similarity_reranker")
_TEXT_KEYS = ("query", "query_text", "model_text", "inference_text")
_UNSOUGHT = ("must_not", "negative", "functions", "script", "inner_hits")

_OPERAND = r'(?:"[^"]*"|\([^()]*\)|[^\s()]+)'
_SYNTAX = re.compile(
    rf"""(?<![^\s(]) (?:[-!]|NOT\s+) (?:[\w.]+:)? {_OPERAND}   # what must not match
    | [\[{{] [^\[\]{{}}]* [\]}}] | [<>]=?\S+                   # ranges
    | (?<![\w.*]) [\w.*]+:                                     # field names
    | [~^][\d.]* | \b(?:AND|OR)\b | [+|&()"*\\]""",
    re.VERBOSE,
)


def query_text(body: Json) -> str:
    """Text that is only filtered by counts where nothing else is sought."""
    parts = [body.get(key) for key in ("query", "knn", "retriever")]
    texts = list(_texts(parts, (*_UNSOUGHT, "filter"))) or list(_texts(parts, _UNSOUGHT))
    return " ".join(dict.fromkeys(texts))[:MAX_QUERY_LENGTH]


def _texts(node: Any, skipped: Collection[str]) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            if isinstance(item, list | dict):
                yield from _texts(item, skipped)
    elif isinstance(node, dict):
        for kind, clause in node.items():
            if kind in skipped or not isinstance(clause, list | dict):
                continue
            if kind in _PER_FIELD and isinstance(clause, dict):
                yield from filter(None, map(_text_of, clause.values()))
            elif kind in _PLAIN or kind in _WITH_SYNTAX:
                text = _text_of(clause)
                text = " ".join(_SYNTAX.sub(" ", text).split()) if kind in _WITH_SYNTAX else text
                yield from filter(None, [text])
            else:
                yield from filter(None, [_text_of(clause)] if kind in _RETRIEVERS else ())
                yield from _texts(clause, skipped)


def _text_of(clause: Any) -> str:
    if isinstance(clause, dict):
        clause = next((clause[key] for key in _TEXT_KEYS if key in clause), None)
    return clause[:MAX_QUERY_LENGTH] if isinstance(clause, str) else ""
