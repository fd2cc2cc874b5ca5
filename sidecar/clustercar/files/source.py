"""A file to load, and the records that its readers yield."""

import gzip
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, NamedTuple

import webencodings

from clustercar.engine.client import Json
from clustercar.errors import InputError

FORMATS = ("csv", "json", "ndjson", "parquet", "xlsx", "xml")
_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "csv"),
    **dict.fromkeys((".ndjson", ".jsonl"), "ndjson"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".xml", ".rss", ".atom"), "xml"),
    ".json": "json",
}


def format_by_suffix(suffix: str) -> str | None:
    return _BY_SUFFIX.get(suffix.lower())


class FileRow(NamedTuple):
    place: str
    fields: Json


class Rejection(NamedTuple):
    place: str
    reason: str


@dataclass(frozen=True)
class Source:
    path: Path
    id_field: str | None = "id"
    """None where ids are made from the rows' content."""
    format: str | None = None
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    quote: str = '"'
    decimal_mark: str | None = None
    sheet: str | None = None
    merchant: str | None = None
    """Its name goes before each id, and onto each offer that names no shop."""
    currency: str = ""
    """Of the amounts that name none."""

    @property
    def gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def resolved_format(self) -> str:
        suffix = (self.path.with_suffix("") if self.gzipped else self.path).suffix.lower()
        if found := self.format or format_by_suffix(suffix):
            return found
        raise InputError(
            f"Cannot tell the format of {self.path} from its ending {suffix!r}. Save it as CSV, "
            "TSV, XLSX, XML, JSON, NDJSON or Parquet or, if it is one of these, name that with "
            "--format."
        )

    def open_text(self) -> IO[str]:
        with self.open_bytes() as start:
            is_marked = webencodings.decode(start.read(2), "utf-8")[1].name.startswith("utf-16")
        encoding = "utf-16" if is_marked and self.encoding == Source.encoding else self.encoding
        return TextIOWrapper(self.open_bytes(), encoding, newline="")

    def open_bytes(self) -> Any:
        return gzip.open(self.path) if self.gzipped else self.path.open("rb")

    def is_id(self, name: str) -> bool:
        return self.id_field is not None and name.strip().casefold() == self.id_field.casefold()
