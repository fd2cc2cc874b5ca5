"""What an update would do to a document's `_source`, and how to add our fields without one.

An update parses the source and writes it anew. That respells numbers, and a keyword or text field
indexes the spelling: 10.50 becomes 10.5, and 0.0005 becomes 5.0E-4. It also cuts long decimals.
"""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import msgspec

from clustercar.engine.client import Json
from clustercar.engine.stored import masked, unmasked
from clustercar.names import NAMESPACE, TOPIC

# How Java writes a double that has few digits, from 0.001 to under ten million.
_FROM_ONE = r"[1-9]\d{0,6}\.(?:0|\d{0,7}[1-9])"
_BELOW_ONE = r"0\.0{0,2}[1-9](?:\d{0,13}[1-9])?"
_AS_JAVA_WRITES = rf"-?(?:{_FROM_ONE}|{_BELOW_ONE}|0\.0)"
_KEEPS_ITS_SPELLING = re.compile(_AS_JAVA_WRITES)
_RESPELT = re.compile(
    rf"[:\[,]\s*(?!{_AS_JAVA_WRITES}[\s,\]}}])(?:-0|-?\d+[.eE][-+\deE]*)\s*[,\]}}]".encode()
)
_DOTTED, _DOTTED_INSIDE = (f'"{name}.'.encode() for name in (NAMESPACE, TOPIC))
MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
"""Reads an object's keys, and leaves each value as its bytes."""


class Decimals(str):
    """A number that the engine reads as a double, or -0, as it is spelt."""

    @property
    def keeps_its_spelling(self) -> bool:
        return _KEEPS_ITS_SPELLING.fullmatch(self) is not None

    @property
    def keeps_its_value(self) -> bool:
        return Decimal(repr(float(self))) == Decimal(self)


def surely_survives_an_update(source: bytes) -> bool:
    """A quick look, which text that only resembles a number can also fail."""
    return (
        _DOTTED not in source and _DOTTED_INSIDE not in source and _RESPELT.search(source) is None
    )


def parsed(source: bytes) -> Json:
    """With `Decimals` for numbers that have a fraction or an exponent."""
    document: Json = json.loads(
        source.decode(errors="replace"),
        parse_float=Decimals,
        parse_int=lambda digits: Decimals(digits) if digits == "-0" else None,
    )
    return document


def decimals_in(document: Json) -> Iterator[tuple[str, Decimals]]:
    """Each with the name of its field."""
    waiting: list[tuple[str, Any]] = list(document.items())
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, Decimals):
            yield name, value
        elif isinstance(value, dict):
            waiting += ((f"{name}.{key}", item) for key, item in value.items())
        elif isinstance(value, list):
            waiting += ((name, item) for item in value)


def dotted_keys(document: Json, fields: Iterable[str]) -> list[str]:
    """Our fields as a feed may send them back. An update would leave these beside its own."""
    ours = document.get(NAMESPACE)
    inner = [f"{NAMESPACE}.{key}" for key in ours if "." in key] if isinstance(ours, dict) else []
    prefixes = tuple(f"{NAMESPACE}.{name}." for name in fields)
    return [key for key in (*document, *inner) if f"{key}.".startswith(prefixes)]


def with_our_fields(source: bytes, fields: Json) -> bytes:
    """Every other value keeps its bytes."""
    members: Json = MEMBERS.decode(masked(source))
    for key in dotted_keys(members, fields):
        del members[key]
    before = bytes(members.get(NAMESPACE, b""))
    ours = MEMBERS.decode(before) if before.startswith(b"{") else {}
    kept = {
        key: each for key, each in ours.items() if "." not in key or key.split(".")[0] not in fields
    }
    members[NAMESPACE] = kept | fields
    return unmasked(msgspec.json.encode(members))
