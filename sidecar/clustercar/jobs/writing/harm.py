"""Whether writing one document would change anything but our fields."""

from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import scan_all
from clustercar.engine.stored import Address, Stored, among
from clustercar.jobs.writing.sources import decimals_in, dotted_keys, parsed
from clustercar.jobs.writing.targets import Target

NOT_PLAIN_JSON = "its _source is not plain JSON, as when it holds a comment"
_MOST_DOC_VALUE_FIELDS = 100


def has_external_version(version: int, seq_no: int) -> bool:
    """The engine's own versions count writes, so they never pass the sequence number by two."""
    return version > seq_no + 1


def harm_of_any_write(target: Target, stored: Stored) -> str | None:
    if not stored.source:
        return NOT_PLAIN_JSON
    if target.shows_versions and has_external_version(stored.version, stored.seq_no):
        return "it has an external version, and the feed's next write would be refused"
    return None


def harm_of_an_update(target: Target, source: bytes, fields: Json) -> str | None:
    document = parsed(source)
    if dotted := dotted_keys(document, fields):
        return f"an update would leave its key {dotted[0]!r} beside our own"
    for path, number in decimals_in(document):
        if number.keeps_its_spelling:
            continue
        if not number.keeps_its_value:
            return f"an update would shorten a number in {path!r}"
        # A source that the engine has respelt once stays as it is.
        if target.is_verbatim and (names := target.fields_by_spelling(path)):
            return f"an update would respell a number that {names[0]!r} indexes as it is spelt"
    return None


def lost_spellings(
    engine: Engine, source: str, target: Target, documents: dict[Address, bytes]
) -> dict[Address, str]:
    """Where the stored source is not verbatim, only the index knows how a number was sent.

    Writing such a document in any way indexes the stored spelling in the place of the one sent.
    """
    spelt: dict[Address, list[tuple[str, str]]] = {}
    for address, data in () if target.is_verbatim else documents.items():
        for path, number in decimals_in(parsed(data)):
            for name in target.fields_by_spelling(path):
                spelt.setdefault(address, []).append((name, number))
    if not spelt:
        return {}
    indexed = _doc_values(engine, source, target, spelt)
    return {
        address: f"_source may no longer spell a number as {name!r} indexes it"
        for address, numbers in spelt.items()
        for name, number in numbers
        if number not in indexed.get(address, {}).get(name, ())
    }


def _doc_values(
    engine: Engine, source: str, target: Target, spelt: dict[Address, list[tuple[str, str]]]
) -> dict[Address, Json]:
    fields = target.index.fields
    names = {name for numbers in spelt.values() for name, _ in numbers}
    keywords = [
        name
        for name in sorted(names & fields.keys())
        if fields[name].type == "keyword" and fields[name].spec.get("doc_values", True)
    ]
    body = {
        "query": among(list(spelt)),
        "_source": False,
        "docvalue_fields": keywords[:_MOST_DOC_VALUE_FIELDS],
    }
    return {
        Address(hit["_index"], hit["_id"], hit.get("_routing", "")): hit.get("fields", {})
        for hit in scan_all(engine, source, body)
    }
