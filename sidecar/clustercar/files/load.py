"""The load job: check the file, make the index, write every row or say why not."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryFile

import orjson

from clustercar.catalogue.state.cache import CACHE, DEFAULT_MIB
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError, describe
from clustercar.engine.mapping import refresh
from clustercar.engine.overlap import overlapped
from clustercar.files.formats import read
from clustercar.files.index import create_index, existing_index
from clustercar.files.layout import Layout, layouts_of
from clustercar.files.source import Source
from clustercar.files.spool import Spool
from clustercar.files.survey import survey
from clustercar.names import PRODUCT_ID
from clustercar.progress import Progress, silent

MAX_PROBLEMS_LISTED = 1_000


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
    sources: Sequence[Source],
    index: str,
    *,
    kind: str = "offers",
    append: bool = False,
    price_fields: Collection[str] = (),
    shards: int = 1,
    progress: Progress = silent,
) -> LoadReport:
    """Every file is checked before any is written."""
    existing = existing_index(engine, index, append)
    with TemporaryFile() as scratch:
        spools = [Spool(scratch) for _ in sources]
        surveys = {
            source: survey(source, read(source), price_fields, progress, spool.keep)
            for source, spool in zip(sources, spools, strict=True)
        }
        layouts = layouts_of(surveys, price_fields, existing)
        prices = list(dict.fromkeys(name for each in layouts for name in each.price_fields))
        if existing is None:
            create_index(engine, index, kind, prices, shards)
        columns = list(dict.fromkeys(name for each in layouts for name in each.names.values()))
        report = LoadReport(index, existing is None, columns, prices)
        is_clustered = append and existing is not None and PRODUCT_ID in existing.types
        _write(engine, layouts, spools, report, is_clustered, progress)
    refresh(engine, index)
    return report


def _write(
    engine: Engine,
    layouts: list[Layout],
    spools: list[Spool],
    report: LoadReport,
    is_clustered: bool,
    progress: Progress,
) -> None:
    index, places = report.index, deque[str]()

    def actions() -> Iterator[bytes]:
        for layout, spool in zip(layouts, spools, strict=True):
            file = f"{layout.source.path.name}, " * (len(layouts) > 1)
            for place, id_, fields in _identified(layout, spool, report, file):
                document, unread = layout.document(fields)
                report.unread_prices += len(unread)
                for text in unread:
                    report.note(place, f"loaded without a price: {text[:40]!r} is no amount")
                try:
                    action = bulk.action("index", {"_index": index, "_id": id_})
                    action += orjson.dumps(
                        document, default=float, option=orjson.OPT_APPEND_NEWLINE
                    )
                except orjson.JSONEncodeError as error:
                    report.reject(place, f"it cannot be sent as JSON ({error})")
                else:
                    places.append(place)
                    yield action

    def write(batch: list[bytes]) -> tuple[list[Json], int]:
        batch, with_ids = _stamped(engine, batch) if is_clustered else (batch, 0)
        return bulk.write(engine, batch, [index]), with_ids

    total = sum(each.survey.rows for each in layouts)
    for outcomes, with_ids in overlapped(write, bulk.batches(actions())):
        report.with_ids += with_ids
        for outcome in outcomes:
            place = places.popleft()
            if outcome["status"] in (401, 403, 404):
                raise RefusalError(outcome["status"], outcome)
            if "error" in outcome:
                report.reject(place, f"the engine refused it: {describe(outcome['error'])}")
            else:
                report.loaded += 1
        progress("Loading", len(outcomes), total)


def _stamped(engine: Engine, actions: list[bytes]) -> tuple[list[bytes], int]:
    """As `serve --ingest` does it, and how many got an id. The rest get one with the next run."""
    from clustercar.catalogue.ingest.intake import KNOWN, MATCHED, Intake  # It is slow to import.

    CACHE.limit = DEFAULT_MIB * 2**20
    intake = Intake(engine, b"".join(actions).split(b"\n"), lambda _: None)
    intake.recognise()
    intake.match()
    lines, fared = intake.result()
    stamped = [b"%b\n%b\n" % pair for pair in zip(lines[:-1:2], lines[1::2], strict=True)]
    return stamped, fared[KNOWN] + fared[MATCHED]


def _identified(
    layout: Layout, rows: Spool, report: LoadReport, file: str
) -> Iterator[tuple[str, str, Json]]:
    """The rows to write. Of those with one id, the first is kept."""
    first_places: dict[str, str] = {}
    copies: Counter[str] = Counter()
    source, found = layout.source, layout.survey
    for place, id_, fields in rows:
        place = file + place
        if fields is None:
            report.reject(place, id_)
        elif hash(id_) not in found.repeated:
            yield place, id_, fields
        elif source.id_field is None:
            copies[id_] += 1
            yield place, (id_ if copies[id_] == 1 else f"{id_}-{copies[id_]}"), fields
        elif id_ in first_places:
            report.repeated += 1
            report.note(place, f"id {id_!r} repeats that of {first_places[id_]}")
        else:
            first_places[id_] = place
            yield place, id_, fields
