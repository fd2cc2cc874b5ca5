"""The table in which people give their verdicts."""

import csv
import re
from pathlib import Path

from clustercar.catalogue.judging import Answer, refuse_verdicts
from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.formats import read
from clustercar.files.source import Rejection, Source
from clustercar.files.spreadsheets import ENCODING, as_text

_COLUMNS = ("id", "other_id", "verdict")
_WORDS = {
    **dict.fromkeys(("same", "yes", "y", "true", "1", "match"), True),
    **dict.fromkeys(("different", "no", "n", "false", "0"), False),
}


def write_questions(path: Path, pairs: list[Json]) -> None:
    # A reader that takes the byte-order mark for text then spoils only the name of `pair`.
    rows = [{"pair": str(number)} | _row(pair) for number, pair in enumerate(pairs, 1)]
    try:
        with path.open("w", encoding=ENCODING, newline="") as file:
            writer = csv.DictWriter(file, rows[0] if rows else ("pair", *_COLUMNS))
            writer.writeheader()
            writer.writerows(rows)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def read_answers(source: Source) -> list[Answer]:
    """A row with no verdict is passed over."""
    answers, problems, seen = [], [], set[str]()
    for row in read(source):
        if isinstance(row, Rejection):
            problems.append(f"{row.place}: {row.reason}")
            continue
        cells = {
            _column(name): str(cell).strip()
            for name, cell in row.fields.items()
            if cell is not None
        }
        seen |= cells.keys()
        name, other_name, word = (cells.get(each, "").removeprefix("'") for each in _COLUMNS)
        if word and word.casefold() not in _WORDS:
            problems.append(f"{row.place}: the verdict {word!r} is neither same nor different")
        elif word and not (name and other_name):
            problems.append(f"{row.place}: it lacks its {'other_id' if name else 'id'}")
        elif word:
            answers.append(Answer(row.place, name, other_name, _WORDS[word.casefold()]))
    if missing := [each for each in _COLUMNS if each not in seen]:
        problems.insert(0, f"{source.path} has no column {missing[0]!r} with anything in it")
    refuse_verdicts(problems)
    return answers


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def _row(pair: Json) -> dict[str, str]:
    row = {"id": pair["id"], "other_id": pair["other_id"], "verdict": ""}
    sides = {"": pair["offer"], "other_": pair["other"]}
    row |= {f"{side}title": offer["title"] for side, offer in sides.items()}
    for field in pair["offer"]["fields"]:
        row |= {f"{side}offer_{field}": offer["fields"][field] for side, offer in sides.items()}
    row |= {f"{side}fellows": " | ".join(offer["fellows"]) for side, offer in sides.items()}
    row = {as_text(name): as_text(cell) for name, cell in row.items()}
    now = "together" if pair["same_product"] else "apart"
    return row | {"now": now, "probability": f"{pair['probability']:.0%}"}
