"""Excel's workbooks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from clustercar.errors import InputError
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.files.tables import HEADER_ROWS, Row, read_table

MAX_UNPACKED = 2**30
_PADDED = re.compile("00+")


def read_workbook(source: Source) -> Iterator[FileRow | Rejection]:
    from openpyxl import load_workbook  # It is slow to import.

    # It warns of styles and validations that it passes over.
    warnings.filterwarnings("ignore", module="openpyxl")
    with source.open_bytes() as file:
        try:
            # A member never unpacks past the size that it declares.
            if sum(each.file_size for each in ZipFile(file).infolist()) > MAX_UNPACKED:
                raise InputError(f"{source.path} unpacks to over 1 GiB. Save it as CSV.")
            with closing(
                load_workbook(file, read_only=True, data_only=True, keep_links=False)
            ) as book:
                yield from read_table(source, _rows(_sheet(source, book.worksheets)))
        except InputError:
            raise
        except (BadZipFile, KeyError, SyntaxError, ValueError) as error:
            raise InputError(
                f"{source.path} is no workbook that can be read ({error}). Save it as .xlsx "
                "without a password, or as CSV."
            ) from error


def _sheet(source: Source, sheets: list[Any]) -> Any:
    """The named one, or else the only one with a table, or with the id column."""
    tops = {each: [cells for _, cells in islice(_rows(each), HEADER_ROWS)] for each in sheets}
    if source.sheet:
        chosen = [each for each in sheets if each.title.casefold() == source.sheet.casefold()]
    else:
        chosen = [each for each in sheets if each.sheet_state == "visible" and len(tops[each]) > 1]
        with_ids = [
            each for each in chosen if any(source.is_id(c) for row in tops[each] for c in row)
        ]
        chosen = with_ids or chosen or sheets[:1]
    if len(chosen) != 1:
        names = ", ".join(repr(each.title) for each in sheets)
        raise InputError(f"Name one sheet of {source.path} with --sheet: {names}.")
    return chosen[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs declare a wrong size.
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        if any(cells := list(map(_text, row))):
            width = max(width, max(at for at, cell in enumerate(cells, 1) if cell))
            yield f"row {number}", cells[:width] + [""] * (width - len(cells))


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float):
        value = f"{value:.15g}"  # All that Excel itself shows of 0.1 + 0.2.
    if cell.data_type == "n" and _PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value).strip()
