"""Excel's workbooks."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import cache, partial, reduce
from itertools import islice
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from clustercar.errors import InputError
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.files.tables import HEADER_ROWS, Row, read_table

MAX_UNPACKED = 2**30
_MOST_CELLS_AT_ONCE = 2**24
_PADDED = re.compile("00+")
_PADDED_FORMAT, _LONG_NUMBER = re.compile(rb"formatCode=.00+[\"']"), re.compile(rb"v>-?\d{16,}<")
_COLUMN, _ROW = re.compile(rb" r=.([A-Z]+)"), re.compile(rb"row [^>]*?\br=.(\d+)")


class _Sheet(NamedTuple):
    title: str
    is_visible: bool
    values: Callable[[], Iterable[Sequence[Any]]]


def read_workbook(source: Source) -> Iterator[FileRow | Rejection]:
    with source.open_bytes() as file:
        try:
            # A member never unpacks past the size that it declares.
            if sum(each.file_size for each in ZipFile(file).infolist()) > MAX_UNPACKED:
                raise InputError(f"{source.path} unpacks to over 1 GiB. Save it as CSV.")
            opened = _by_calamine if _suits_calamine(ZipFile(file)) else _by_openpyxl
            file.seek(0)
            with opened(file) as sheets:
                yield from read_table(source, _rows(_sheet(source, sheets)))
        except InputError:
            raise
        except (BadZipFile, CalamineError, KeyError, SyntaxError, ValueError) as error:
            raise InputError(
                f"{source.path} is no workbook that can be read ({error}). Save it as .xlsx "
                "without a password, or as CSV."
            ) from error


def _suits_calamine(book: ZipFile) -> bool:
    """It is far quicker, but knows no number formats and rounds long numbers. It also holds a
    sheet as a full grid, so one stray cell in a far corner would end the process."""
    width = height = 0
    for name in (name for name in book.namelist() if name.endswith(".xml")):
        with book.open(name) as part:
            text = b""
            while more := part.read(2**20):
                text = text[-200:] + more
                if _PADDED_FORMAT.search(text) or _LONG_NUMBER.search(text):
                    return False
                columns = {*_COLUMN.findall(text)}
                width = max([width, *(reduce(lambda n, c: 26 * n + c - 64, e, 0) for e in columns)])
                height = max([height, *map(int, _ROW.findall(text))])
    return 0 < width * height <= _MOST_CELLS_AT_ONCE


@contextmanager
def _by_calamine(file: IO[bytes]) -> Iterator[list[_Sheet]]:
    def values(title: str) -> Iterable[Sequence[Any]]:
        sheet = loaded(title)
        return sheet.iter_rows() if sheet.height else ()

    with CalamineWorkbook.from_filelike(file) as book:
        loaded = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
        yield [
            _Sheet(each.name, each.visible == SheetVisibleEnum.Visible, partial(values, each.name))
            for each in book.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet
        ]


@contextmanager
def _by_openpyxl(file: IO[bytes]) -> Iterator[list[_Sheet]]:
    from openpyxl import load_workbook  # It is slow to import.

    def value(cell: Any) -> Any:
        if cell.value is None or cell.data_type == "e":
            return ""
        if cell.data_type == "n" and _PADDED.fullmatch(cell.number_format):
            return _text(cell.value).zfill(len(cell.number_format))
        return cell.value

    def values(sheet: Any) -> Iterable[Sequence[Any]]:
        sheet.reset_dimensions()  # Many programs declare a wrong size.
        return (list(map(value, row)) for row in sheet.iter_rows())

    # It warns of styles and validations that it passes over.
    warnings.filterwarnings("ignore", module="openpyxl")
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
        yield [
            _Sheet(each.title, each.sheet_state == "visible", partial(values, each))
            for each in book.worksheets
        ]


def _sheet(source: Source, sheets: list[_Sheet]) -> _Sheet:
    """The named one, or else the only one with a table, or with the id column."""
    if source.sheet:
        chosen = [each for each in sheets if each.title.casefold() == source.sheet.casefold()]
    else:
        tops = {each: [*islice(_rows(each), HEADER_ROWS)] for each in sheets if each.is_visible}
        chosen = [each for each, top in tops.items() if len(top) > 1]
        with_ids = [
            each for each in chosen if any(source.is_id(c) for _, row in tops[each] for c in row)
        ]
        chosen = with_ids or chosen or sheets[:1]
    if len(chosen) != 1:
        names = ", ".join(repr(each.title) for each in sheets)
        raise InputError(f"Name one sheet of {source.path} with --sheet: {names}.")
    return chosen[0]


def _rows(sheet: _Sheet) -> Iterator[Row]:
    width = 0
    for number, row in enumerate(sheet.values(), 1):
        if any(cells := [each.strip() if type(each) is str else _text(each) for each in row]):
            if any(cells[width:]):
                width = max(at for at, cell in enumerate(cells, 1) if cell)
            yield f"row {number}", cells[:width] + [""] * (width - len(cells))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # All that Excel itself shows of 0.1 + 0.2.
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return str(value)
