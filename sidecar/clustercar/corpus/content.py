"""Finding out where and how a source keeps what its topics are made of."""

from collections import Counter
from dataclasses import replace

from clustercar.corpus.recipe import Recipe
from clustercar.corpus.scanner import Content
from clustercar.corpus.terms import TEXT_TYPES, TextField
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index
from clustercar.engine.scan import search
from clustercar.errors import MappingError
from clustercar.jobs.fields import require_field
from clustercar.jobs.writing.checks import mapped_otherwise
from clustercar.jobs.writing.targets import Target
from clustercar.names import TOPIC_FIELDS

_VECTOR_TYPES = ("dense_vector", "knn_vector", "float", "double", "half_float")
_LOOKED_AT, _BYTES_IN_A_PAGE = 100, 8_000_000


def content_of(engine: Engine, source: str, indices: list[Index], recipe: Recipe) -> Content:
    names = recipe.fields or ()
    for name in names:
        require_field(indices, name, "terms", TEXT_TYPES)
    content = Content(
        {index.name: _text_fields(engine, source, index, names) for index in indices},
        *_vectors_of(engine, source, indices, recipe.vector_field),
        ids_are_keywords=not any(mapped_otherwise(index, TOPIC_FIELDS) for index in indices),
        page=min(_LOOKED_AT, engine.scanning.page),
    )
    having = (
        {"exists": {"field": recipe.vector_field}} if recipe.vector_field else {"match_all": {}}
    )
    hits = search(engine, source, content.wanted | {"query": having})["hits"]["hits"]
    are_indexed = bool(hits)
    # A field that is only in _source does not exist to a query.
    hits = hits or search(engine, source, content.wanted)["hits"]["hits"]
    lengths = Counter(len(vector) for hit in hits if (vector := content.vector(hit)))
    if recipe.vector_field and are_indexed and not lengths:
        raise MappingError(
            f"The engine returns no list of numbers for {recipe.vector_field!r} of {source!r}. "
            "Leave out --vector-field, or name a field whose vectors are in _source."
        )
    size = sum(len(repr(hit)) for hit in hits) / max(len(hits), 1)
    page = max(1, min(engine.scanning.page, int(_BYTES_IN_A_PAGE / max(size, 1))))
    return replace(content, page=page, dimensions=max(lengths, key=lengths.__getitem__, default=0))


def _text_fields(
    engine: Engine, source: str, index: Index, names: tuple[str, ...]
) -> list[TextField]:
    def under(address: str) -> list[TextField]:
        return [
            TextField.of(engine, index, address, name) for name in names if name in index.fields
        ]

    try:
        return under(index.name)
    except RefusalError as error:
        # A role that is granted on an alias does not cover the index's own name.
        if error.status != 403 or source not in index.aliases:
            raise
        return under(source)


def _vectors_of(
    engine: Engine, source: str, indices: list[Index], name: str | None
) -> tuple[str | None, Json]:
    if name is None:
        return None, {}
    require_field(indices, name, "vectors", _VECTOR_TYPES)
    options: Json = {}
    for index in indices:
        whole = Target.of(engine, source, index, index.name).whole_source
        options |= whole if isinstance(whole, dict) else {}
    return next(x.fields[name].source_paths[0] for x in indices if name in x.fields), options
