"""Google Merchant feeds, as RSS or Atom."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lxml import etree

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.source import FileRow, Rejection, Source

_GOOGLE = "{http://base.google.com/"
_TEXTS = ("title", "description", "summary", "content")
_MOST_LEVELS = 5


def read_feed(source: Source) -> Iterator[FileRow | Rejection]:
    with source.open_bytes() as file:
        items = etree.iterparse(
            file,
            tag=("{*}item", "{*}entry"),
            resolve_entities=False,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, item in items:
                if (parent := item.getparent()) is None or next(
                    item.iterancestors("{*}item", "{*}entry"), None
                ) is not None:
                    continue
                place, entity = f"line {item.sourceline}", next(item.iter(etree.Entity), None)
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
    googles, others = defaultdict[str, list[Any]](list), defaultdict[str, list[Any]](list)
    for child in element:
        name = (tag := child.tag).rpartition("}")[2]
        if len(child) and name not in _TEXTS and level < _MOST_LEVELS:
            value: Any = _fields(child, level + 1)
        else:
            text = "".join(child.itertext()) if len(child) else child.text or ""
            value = text.strip() or child.get("href")
        if value:
            (googles if tag.startswith(_GOOGLE) else others)[name].append(value)
    return {name: each if len(each) > 1 else each[0] for name, each in (others | googles).items()}
