"""The words that clustercar knows in advance, as TOML files.

`docs/architecture.md` says what each list means.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def words(code: str, name: str) -> list[str]:
    """One list of one language; empty where it has none."""
    return list(_lists(code).get(name, ()))


def words_of_all_languages(name: str) -> list[str]:
    return [word for code in _codes() for word in words(code, name)]


def attributes() -> dict[str, dict[str, Any]]:
    return _parsed(FOLDER / "attributes.toml")


def spellings(name: str) -> dict[str, str]:
    """Each word of that list, by its lower case."""
    return {word.lower(): word for word in _parsed(FOLDER / "spellings.toml")[name].split()}


def colours() -> frozenset[str]:
    """In English."""
    return frozenset(_parsed(FOLDER / "offers/en.toml")["values"]["colour"])


def offer_phrases() -> dict[str, dict[str, Any]]:
    """By language, English first."""
    return {code: _parsed(FOLDER / f"offers/{code}.toml") for code in _codes("offers")}


@cache
def _codes(folder: str = "languages") -> list[str]:
    codes = (file.stem for file in FOLDER.glob(f"{folder}/*.toml"))
    return sorted(codes, key=lambda code: (code != "en", code))


def _lists(code: str) -> dict[str, Any]:
    return _parsed(FOLDER / f"languages/{code}.toml") if code in _codes() else {}


@cache
def _parsed(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8"))
