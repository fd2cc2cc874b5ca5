"""Google Merchant feeds, as RSS or Atom."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.source import FileRow, Rejection, Source

_GOOGLE = "{http://base.google.com/"
_OFFERS = ("{*}item", "{*}entry")
_TEXTS = ("title", "description", "summary", "content")
_MOST_LEVELS = 5


def read_feed(source: Source) -> Iterator[FileRow | Rejection]:
    with source.open_bytes() as file:
        items = etree.iterparse(
            file,
            tag=_OFFERS,
            resolve_entities=False,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            channel, may_have_entities = None, True
            for _, item in items:
                if (parent := item.getparent()) is not channel or parent is None:
                    if parent is None or any(True for _ in item.iterancestors(*_OFFERS)):
                        continue
                    # Without a doctype, an entity is a syntax error.
                    channel, may_have_entities = parent, bool(item.getroottree().docinfo.doctype)
                place = f"line {item.sourceline}"
                entity = next(item.iter(etree.Entity), None) if may_have_entities else None
                if entity is None:
                    yield FileRow(place, _fields(item))
                else:
                    yield Rejection(
                        place, f"it uses the entity {entity.text}, and none is expanded"
                    )
                del parent[: parent.index(item)]
        except etree.XMLSyntaxError as error:
            raise InputError(f"{source.path} is not valid XML: {error.msg}.") from error


def _fields(element: Any, level: int = 0) -> Json:
    """A name that repeats is a list. Google's own element counts before the feed's of that name."""
    googles: Json = {}
    others: Json = {}
    for child in element:
        name, is_googles = _name(child.tag)
        if not len(child):
            value: Any = (child.text or "").strip() or child.get("href")
        elif name in _TEXTS or level == _MOST_LEVELS:
            value = "".join(child.itertext()).strip() or child.get("href")
        else:
            value = _fields(child, level + 1)
        if not value:
            continue
        if name not in (found := googles if is_googles else others):
            found[name] = value
        elif isinstance(found[name], list):
            found[name].append(value)
        else:
            found[name] = [found[name], value]
    return others | googles


@lru_cache(maxsize=1_024)
def _name(tag: str) -> tuple[str, bool]:
    return tag.rpartition("}")[2], tag.startswith(_GOOGLE)
