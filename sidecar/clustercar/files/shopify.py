"""Shopify's product export, in which a product's first row speaks for its variants."""

import re
from collections.abc import Iterator

from clustercar.engine.client import Json
from clustercar.files.source import FileRow, Rejection

_HANDLE, _OPTION = re.compile("(url )?handle", re.I), re.compile(r"option\d value", re.I)
# With the names of the newer export, which has no "Variant" before them.
_OF_A_VARIANT = re.compile(
    r"variant |option\d value|(product )?image |sku$|barcode$"
    r"|(compare-at )?price|cost per|inventory |weight ",
    re.I,
)
_CODE = re.compile("(variant )?(sku|barcode)", re.I)
_NO_OPTION = "Default Title"
_GOOGLES_NAMES = {
    "title": "title",
    "vendor": "brand",
    **dict.fromkeys(("variant price", "price"), "price"),
    **dict.fromkeys(("variant barcode", "barcode"), "gtin"),
    **dict.fromkeys(("body (html)", "description"), "description"),
}


def is_export(header: list[str]) -> bool:
    return any(map(_HANDLE.fullmatch, header)) and any(map(_OPTION.fullmatch, header))


def common_names(columns: list[str]) -> dict[str, str]:
    """Beside other merchants' offers, an export's must have their price in the same field."""
    names: dict[str, str] = {}
    for column in columns if is_export(columns) else ():
        name = _GOOGLES_NAMES.get(column.casefold())
        others = (each.casefold() for each in (*columns, *names.values()) if each != column)
        if name and name not in others:
            names[column] = name
    return names


def offers_of(
    rows: Iterator[FileRow | Rejection], header: list[str]
) -> Iterator[FileRow | Rejection]:
    """One for each variant. Its id is the handle and the options, since SKUs may repeat or lack."""
    handle, options = next(filter(_HANDLE.fullmatch, header)), [*filter(_OPTION.fullmatch, header)]
    title = next((name for name in header if name.casefold() == "title"), "Title")
    codes, has_ids = [*filter(_CODE.fullmatch, header)], "id" in map(str.casefold, header)
    product: Json = {}
    for row in rows:
        if isinstance(row, Rejection):
            yield row
            continue
        if title in row.fields:
            product = {
                name: each for name, each in row.fields.items() if not _OF_A_VARIANT.match(name)
            }
        if not any(name in row.fields for name in (title, *options, *codes)):
            continue  # It only adds an image.
        if handle not in row.fields or product.get(handle) != row.fields[handle]:
            yield Rejection(row.place, "it does not follow the row that has its product's title")
            continue
        offer = product | row.fields
        values = [offer[name] for name in options if offer.get(name, _NO_OPTION) != _NO_OPTION]
        offer |= {name: offer[name].removeprefix("'") for name in codes if name in offer}
        offer[title] = " ".join([offer[title], *values])
        yield FileRow(
            row.place, offer if has_ids else {"id": "/".join([offer[handle], *values])} | offer
        )
