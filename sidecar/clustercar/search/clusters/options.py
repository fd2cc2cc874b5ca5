"""`ext.clusters` as callers write it, and the one internal form of a request for groups."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.search.clusters.hit_fields import HitField
from clustercar.search.request.query_text import MAX_QUERY_LENGTH, query_text
from clustercar.text.languages import AUTO
from clustercar.topics.osfc import OSFC

DEFAULT_WINDOW = 100
MAX_WINDOW = 5_000
MAX_FIELDS = 32

FieldName = Annotated[str, Meta(min_length=1, max_length=500)]
Synonyms = dict[str, list[str]] | list[list[str]]
Depth = Annotated[int, Meta(ge=1, le=2)]


class ClusterOptions(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """The keys of `ext.clusters`."""

    fields: Annotated[list[FieldName], Meta(min_length=1, max_length=MAX_FIELDS)] | FieldName
    query: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)] | None = None
    window: Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None = None
    language: str = AUTO
    language_field: FieldName | None = None
    algorithm: Literal["osfc", "osfc-paper"] = "osfc"
    max_groups: Annotated[int, Meta(ge=1, le=100)] = 15
    min_group_size: Annotated[int, Meta(ge=2, le=MAX_WINDOW)] = 2
    exclude_labels: list[str] = []
    synonyms: Synonyms = []
    depth: Depth = 1
    exact_labels: bool | None = None
    vector_field: FieldName | None = None
    aggs: Json | None = None
    expand: bool = False
    rerank: bool = False
    show_languages: bool = False


@dataclass(frozen=True)
class GroupRequest:
    osfc: OSFC
    query: str
    fields: tuple[HitField, ...]
    window: int | None
    """How many top hits to group; None groups the page that the search asks for."""
    language_fields: tuple[HitField, ...] = ()
    vector_field: HitField | None = None
    aggs: Json | None = None
    expand: bool = False
    rerank: bool = False
    may_deepen: bool = False
    """Whether the window may grow where its hits are too short or too alike."""
    show_languages: bool = False

    @property
    def needs(self) -> tuple[HitField, ...]:
        vector = (self.vector_field,) if self.vector_field else ()
        return (*self.fields, *self.language_fields, *vector)


def read_group_request(block: Any, body: Json, of_products: bool) -> GroupRequest:
    try:
        options = msgspec.convert(block, ClusterOptions)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$", "`ext.clusters")
        keys = ", ".join(ClusterOptions.__struct_fields__)
        raise InputError(f"Cannot use ext.clusters: {problem}. Its keys are {keys}.") from None
    try:
        return _group_request(options, body, of_products)
    except InputError as error:
        raise InputError(f"Cannot use ext.clusters: {error}") from None


def _group_request(options: ClusterOptions, body: Json, of_products: bool) -> GroupRequest:
    names = [options.fields] if isinstance(options.fields, str) else options.fields
    return GroupRequest(
        OSFC(
            algorithm=options.algorithm,
            max_groups=options.max_groups,
            language=options.language,
            exclude_labels=options.exclude_labels,
            min_group_size=options.min_group_size,
            depth=options.depth,
            synonyms=options.synonyms,
            exact_labels=of_products if options.exact_labels is None else options.exact_labels,
        ),
        query_text(body) if options.query is None else options.query,
        tuple(dict.fromkeys(map(HitField.named, names))),
        options.window or DEFAULT_WINDOW,
        (HitField.named(options.language_field),) if options.language_field else (),
        HitField.named(options.vector_field) if options.vector_field else None,
        options.aggs,
        options.expand,
        options.rerank,
        may_deepen=options.window is None and options.algorithm == "osfc",
        show_languages=options.show_languages,
    )
