"""The saved objects of kibana/, filled in for one catalogue."""

import hashlib
from collections.abc import Sequence
from string import Template
from typing import Any

import orjson

from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.engine.client import Json
from clustercar.resources import shipped_json

_FILES = ("data_views", "searches", "dashboard")
_PRICE_SPREADS = "price-spreads"


def saved_objects(index: str, catalogue: Catalogue, summary: str) -> list[Json]:
    """Ids follow from the index's name, so a second import replaces the first.

    The dashboard comes last.
    """
    prefix = "clustercar-" + hashlib.sha256(index.encode()).hexdigest()[:12]
    names = {"id": prefix, "index": index, "summary": summary}
    objects = [item for name in _FILES for item in shipped_json(f"kibana/{name}.json")]
    if not catalogue.recipe.price_field:
        objects = _without_prices(objects)
    return [_filled(item, names, catalogue.recipe.shown_fields) for item in objects]


def as_ndjson(objects: Sequence[Json]) -> bytes:
    return b"".join(orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE) for item in objects)


def _without_prices(objects: list[Json]) -> list[Json]:
    def others(items: list[Json], key: str) -> list[Json]:
        return [item for item in items if not item[key].endswith(_PRICE_SPREADS)]

    dashboard = objects[-1]
    dashboard["references"] = others(dashboard["references"], "id")
    attributes = dashboard["attributes"]
    attributes["panelsJSON"] = others(attributes["panelsJSON"], "panelIndex")
    return others(objects, "id")


def _filled(value: Any, names: dict[str, str], columns: Sequence[str], key: str = "") -> Any:
    if isinstance(value, str):
        return Template(value).substitute(names)
    if isinstance(value, dict):
        value = {name: _filled(item, names, columns, name) for name, item in value.items()}
    elif key == "columns" and value[0] == "${columns}":
        value = [*columns, *value[1:]]
    elif isinstance(value, list):
        value = [_filled(item, names, columns) for item in value]
    # Kibana keeps these parts as JSON inside a string; the files spell them out to be read.
    return orjson.dumps(value).decode() if key.endswith(("JSON", "FormatMap")) else value
