"""The saved objects of kibana/, filled in for one index's products or topics."""

import hashlib
from collections.abc import Sequence
from string import Template
from typing import Any

import orjson

from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.engine.client import Json
from clustercar.kibana.dates import Dates
from clustercar.resources import shipped_json

_FILES = ("data_views", "searches", "dashboard")


def product_objects(index: str, catalogue: Catalogue, summary: str) -> list[Json]:
    """The dashboard comes last."""
    objects = [item for name in _FILES for item in shipped_json(f"kibana/{name}.json")]
    if not catalogue.recipe.price_field:
        objects = _without(objects, "price-spreads")
    names = _names(index, summary)
    return [_filled(item, names, catalogue.recipe.shown_fields) for item in objects]


def topic_objects(
    index: str, fields: Sequence[str], summary: str, dates: Dates | None
) -> list[Json]:
    """The dashboard comes last."""
    objects: list[Json] = shipped_json("kibana/topics.json")
    if dates:
        objects[-1]["attributes"] |= {
            "timeRestore": True,
            "timeFrom": dates.first,
            "timeTo": dates.last,
        }
    names = _names(index, summary) | {"date": dates.field if dates else ""}
    return [
        _filled(x, names, fields) for x in (objects if dates else _without(objects, "over-time"))
    ]


def _names(index: str, summary: str) -> dict[str, str]:
    """Ids follow from the index's name, so a second import replaces the first."""
    prefix = "clustercar-" + hashlib.sha256(index.encode()).hexdigest()[:12]
    return {"id": prefix, "index": index, "summary": summary}


def as_ndjson(objects: Sequence[Json]) -> bytes:
    return b"".join(orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE) for item in objects)


def _without(objects: list[Json], panel: str) -> list[Json]:
    dashboard = objects[-1]
    attributes, references = dashboard["attributes"], dashboard["references"]
    dashboard["references"] = [x for x in references if not x["name"].startswith(f"{panel}:")]
    attributes["panelsJSON"] = [x for x in attributes["panelsJSON"] if x["panelIndex"] != panel]
    return [item for item in objects if not item["id"].endswith(panel)]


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
