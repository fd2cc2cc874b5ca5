"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from clustercar.files.source import FileRow, Rejection, Source
from clustercar.files.tables import HEADER_ROWS, Row, names_the_rows, read_table

MAX_CELL_CHARACTERS = 10_000_000
_SAMPLE_LINES = 200
_BACKSLASH = re.compile(r"\\(.)", re.DOTALL)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_NEEDS_CARE = re.compile('\0|="')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_delimited(source: Source) -> Iterator[FileRow | Rejection]:
    return read_table(source, _rows(source))


def _rows(source: Source) -> Iterator[Row]:
    """Rows that hold something, each with the lines that it spans."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    delimiter, escape = _dialect(source)
    with source.open_text() as text:
        lines = ((line := each) for each in _unmarked(text))
        reader = csv.reader(
            _keeping_backslashes(lines, delimiter) if escape else lines,
            delimiter=delimiter,
            quotechar=source.quote or None,
            quoting=csv.QUOTE_MINIMAL if source.quote else csv.QUOTE_NONE,
            escapechar=escape,
            skipinitialspace=True,
            strict=True,
        )
        while True:
            first = reader.line_num + 1
            cells: list[str] | str
            try:
                cells = list(map(str.strip, next(reader)))
                if _NEEDS_CARE.search("".join(cells)):
                    cells = list(map(_cell, cells))
            except StopIteration:
                return
            except csv.Error as error:
                cells = (
                    f"its quotes do not pair up ({error}). Double each quote inside a quoted cell "
                    "or, if the file quotes nothing, pass --quote ''"
                )
                # Between tabs few programs quote, so a title may well open with a quoted word.
                if delimiter == "\t" and reader.line_num == first:
                    cells = [_cell(_unquoted(cell.strip())) for cell in line.split("\t")]
            if any(cells):
                last = reader.line_num
                yield (f"line {first}" if first == last else f"lines {first}-{last}"), cells


def _unmarked(lines: Iterable[str]) -> Iterator[str]:
    """Exports that were joined end to end have a byte-order mark before each header."""
    return (line.removeprefix("\ufeff") for line in lines)


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _cell(cell: str) -> str:
    cell = cell.strip().strip("\0")
    # Exporters write ="0123" to keep a spreadsheet from dropping the zero.
    if cell.startswith("=") and (formula := _TEXT_FORMULA.fullmatch(cell)):
        return formula[1]
    return cell


def _dialect(source: Source) -> tuple[str, str | None]:
    """The delimiter and the escape character, as DuckDB finds them in the first lines."""
    with source.open_text() as text:
        lines = [line.rstrip("\r\n") for line in islice(_unmarked(text), _SAMPLE_LINES)]
    delimiter = source.delimiter or _beside_id(source, lines) or _sniff(lines, source.quote)[0]
    return delimiter, "\\" if _sniff(lines, source.quote, delimiter)[1] == "\\" else None


def _beside_id(source: Source, lines: list[str]) -> str | None:
    """What sets the id column's name apart is the delimiter, whatever the other names hold."""
    for line in lines[:HEADER_ROWS]:
        for delimiter in "\t;|,":
            if names_the_rows(source, [cell.strip(' "') for cell in line.split(delimiter)]):
                return delimiter if delimiter in line else ","
    return None


def _keeping_backslashes(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """The reader would drop a backslash that escapes nothing."""
    escaped = f'\\"\r\n{delimiter}'
    for line in lines:
        yield _BACKSLASH.sub(lambda pair: pair[0] if pair[1] in escaped else "\\" + pair[0], line)


def _sniff(lines: list[str], quote: str, delimiter: str | None = None) -> tuple[str, str]:
    with TemporaryDirectory() as folder, duckdb.connect() as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("\n".join(lines) + "\n", encoding="utf-8")
        query = (
            "SELECT Delimiter, Escape FROM sniff_csv(?, all_varchar = true, ignore_errors = true, "
            f"quote = ?{', delim = ?' if delimiter else ''})"
        )
        values = [str(sample), quote, *([delimiter] if delimiter else [])]
        try:
            (found,) = database.execute(query, values).fetchall()
        except duckdb.InvalidInputException:
            # Broken quoting defeats the sniffer; the reader then names the lines at fault.
            return delimiter or ",", ""
        return found[0], found[1]
