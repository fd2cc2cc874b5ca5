"""The load job: check the file, make the index, write every row or say why not."""

from collections import Counter, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import orjson

from clustercar.catalogue.state.cache import CACHE, DEFAULT_MIB
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError, describe
from clustercar.engine.mapping import refresh
from clustercar.engine.overlap import overlapped
from clustercar.errors import InputError
from clustercar.files.amounts import to_number
from clustercar.files.formats import read
from clustercar.files.index import create_index, existing_fields
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.files.survey import Survey, record_id, survey
from clustercar.names import PRODUCT_ID
from clustercar.progress import Progress, silent

MAX_PROBLEMS_LISTED = 1_000
# Exports from an engine hold its own fields, which it refuses inside a document.
_RENAMED = {
    f"_{name}": f"{name}_"
    for name in ("id", "index", "type", "source", "version", "routing", "ignored", "seq_no")
}
_DECIMAL_TYPES = ("double", "float", "half_float", "scaled_float")


@dataclass(frozen=True)
class Problem:
    place: str
    reason: str


@dataclass
class LoadReport:
    index: str
    created: bool
    columns: list[str]
    price_fields: list[str]
    loaded: int = 0
    with_ids: int = 0
    """Offers that were sent with their product, since the index is clustered."""
    rejected: int = 0
    repeated: int = 0
    unread_prices: int = 0
    """Rows loaded without a price, whose cell is kept as text in `<column>_text`."""
    problems: list[Problem] = field(default_factory=list)

    def note(self, place: str, reason: str) -> None:
        if len(self.problems) < MAX_PROBLEMS_LISTED:
            self.problems.append(Problem(place, reason))

    def reject(self, place: str, reason: str) -> None:
        self.rejected += 1
        self.note(place, reason)


def load(
    engine: Engine,
    source: Source,
    index: str,
    *,
    kind: str = "offers",
    append: bool = False,
    price_fields: Collection[str] = (),
    shards: int = 1,
    progress: Progress = silent,
) -> LoadReport:
    mapped = existing_fields(engine, index, append)
    found = survey(source, price_fields, progress)
    names = _field_names(found, mapped or {})
    marks = {
        name: source.decimal_mark or found.columns[name].decimal_mark()
        for name in _price_columns(source, found, price_fields, names, mapped or {})
    }
    prices = [names[name] for name in marks]
    if mapped is None:
        create_index(engine, index, kind, prices, shards)
    report = LoadReport(index, mapped is None, list(dict.fromkeys(names.values())), prices)
    places: deque[str] = deque()

    def actions() -> Iterator[bytes]:
        for id_, record in _identified(source, found, report):
            try:
                document = _document(record, names, marks, report)
                head = bulk.action("index", {"_index": index, "_id": id_})
                body = orjson.dumps(document, default=float, option=orjson.OPT_APPEND_NEWLINE)
            except orjson.JSONEncodeError as error:
                report.reject(record.place, f"it cannot be sent as JSON ({error})")
            else:
                places.append(record.place)
                yield head + body

    def write(batch: list[bytes]) -> tuple[list[Json], Counter[str]]:
        batch, fared = _stamped(engine, batch) if is_clustered else (batch, Counter())
        return bulk.write(engine, batch, [index]), fared

    is_clustered = PRODUCT_ID in (mapped or ()) and append
    for outcomes, fared in overlapped(write, bulk.batches(actions())):
        report.with_ids += fared["known"] + fared["matched"]
        for outcome in outcomes:
            place = places.popleft()
            if outcome["status"] in (401, 403, 404):
                raise RefusalError(outcome["status"], outcome)
            if "error" in outcome:
                report.reject(place, f"the engine refused it: {describe(outcome['error'])}")
            else:
                report.loaded += 1
        progress("Loading", len(outcomes), found.rows)
    refresh(engine, index)
    return report


def _stamped(engine: Engine, actions: list[bytes]) -> tuple[list[bytes], Counter[str]]:
    """As `serve --ingest` does it. An offer that gets no id here has one after the next run."""
    from clustercar.catalogue.ingest.intake import Intake  # It is slow to import.

    CACHE.limit = DEFAULT_MIB * 2**20
    intake = Intake(engine, b"".join(actions).split(b"\n"), lambda _: None)
    intake.recognise()
    intake.match()
    lines, fared = intake.result()
    return [b"%b\n%b\n" % pair for pair in zip(lines[:-1:2], lines[1::2], strict=True)], fared


def _field_names(found: Survey, mapped: dict[str, str]) -> dict[str, str]:
    """A column goes into the field that the index already has, whatever its letter case."""
    known = {name.casefold(): name for name in mapped}
    spellings = Counter(name.casefold() for name in found.columns)
    names = {name: _RENAMED.get(name, name) for name in found.columns}
    for name in names.keys() - mapped.keys():
        if spellings[name.casefold()] == 1:
            names[name] = known.get(name.casefold(), names[name])
    return names


def _price_columns(
    source: Source,
    found: Survey,
    named: Collection[str],
    names: dict[str, str],
    mapped: dict[str, str],
) -> list[str]:
    """The named columns, or else those that look like prices and that the index takes as such."""
    by_name = {name.casefold(): name for name in found.columns}
    if missing := [name for name in named if name.casefold() not in by_name]:
        raise InputError(
            f"{source.path} has no values in a column {missing[0]!r}. "
            f"Its columns are {', '.join(map(repr, found.columns))}."
        )
    if named:
        return [by_name[name.casefold()] for name in named]
    return [
        name
        for name, column in found.columns.items()
        if column.holds_prices
        and not source.is_id(name)
        and mapped.get(names[name], "double") in _DECIMAL_TYPES
    ]


def _identified(source: Source, found: Survey, report: LoadReport) -> Iterator[tuple[str, FileRow]]:
    """The rows to write. Of those with one id, the first is kept."""
    first_places: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for record in read(source):
        id_ = record if isinstance(record, Rejection) else record_id(source, record)
        if isinstance(id_, Rejection):
            report.reject(*id_)
            continue
        assert isinstance(record, FileRow)
        if hash(id_) not in found.repeated:
            yield id_, record
        elif source.id_field is None:
            copies[id_] += 1
            yield (id_ if copies[id_] == 1 else f"{id_}-{copies[id_]}"), record
        elif id_ in first_places:
            report.repeated += 1
            report.note(record.place, f"id {id_!r} repeats that of {first_places[id_]}")
        else:
            first_places[id_] = record.place
            yield id_, record


def _document(
    record: FileRow, names: dict[str, str], marks: dict[str, str], report: LoadReport
) -> Json:
    document = {names[name]: value for name, value in record.fields.items()}
    for name, mark in marks.items():
        value = document.pop(names[name], None)
        if value is None or value == "" or value != value:
            continue
        if (number := to_number(value, mark)) is not None:
            document[names[name]] = number
        else:
            document[f"{names[name]}_text"] = str(value)
            report.unread_prices += 1
            report.note(record.place, f"loaded without a price: {str(value)[:40]!r} is no amount")
    return document
