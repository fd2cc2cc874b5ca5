"""The export job: the offers of an index with their ids, or its products, into a file."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clustercar.catalogue.state.views import view_of
from clustercar.catalogue.write.summary import readable_summary
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import indices_of, refresh
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan, search
from clustercar.errors import InputError
from clustercar.files.source import format_by_suffix
from clustercar.files.writers import WRITERS, write_file
from clustercar.jobs.access import as_shown
from clustercar.jobs.writing import checks
from clustercar.progress import Progress


def export(
    engine: Engine, index: str, path: Path, format_: str | None, products: bool, progress: Progress
) -> int:
    """Returns the number of rows, all from one moment."""
    format_ = format_ or format_by_suffix(path.suffix)
    if format_ not in WRITERS or path.suffix.lower() in (".tsv", ".tab"):
        raise InputError(f"Let {path} end in .csv, .ndjson or .parquet, or pass --format.")
    name = readable_summary(engine, view_of(engine, index)) if products else index
    checks.check_readable(indices := indices_of(engine, name))
    engine = as_shown(engine, indices)
    refresh(engine, name)
    total, count = (
        search(engine, name, {"size": 0, "track_total_hits": True})["hits"]["total"]["value"],
        0,
    )

    def documents() -> Iterator[Json]:
        nonlocal count
        progress("Exporting", -count, total)
        count = 0
        for hits in _read_ahead(scan(engine, name, {})):
            for hit in hits:
                place = {"_index": hit["_index"]} if len(indices) > 1 else {}
                row = {"_id": hit["_id"]} | place | hit.get("_source", {})
                yield _with_price_columns(row) if products and format_ != "ndjson" else row
            count += len(hits)
            progress("Exporting", len(hits), total)

    retrying(lambda: write_file(path, format_, documents()), engine.attempts)
    return count


def _read_ahead(pages: Iterator[list[Json]]) -> Iterator[list[Json]]:
    """The engine makes the next page while this one is written."""

    def following() -> list[Json]:
        return next(pages, [])

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(following)
        while page := coming.result():
            coming = pool.submit(following)
            yield page


def _with_price_columns(record: Json) -> Json:
    """A table has `prices.EUR.min`, where a list would be one cell of JSON."""
    ranges = record.pop("prices", ())
    return record | {
        "prices": {each.pop("currency"): each for each in ranges if "currency" in each}
    }
