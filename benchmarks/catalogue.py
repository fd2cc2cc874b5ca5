"""Large catalogues, grown from PriceRunner's offers.

Each round renames the model codes and keeps every other word, so that brands and common words
get commoner as the catalogue grows while each code stays as rare as it was.

    python -m benchmarks.catalogue DATA_FOLDER COUNT > offers.ndjson
"""

import csv
import random
import re
import string
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count as count_from
from itertools import islice
from pathlib import Path
from zlib import crc32

import orjson

from clustercar.offers.collection import Offers
from clustercar.offers.details import with_details

SETS = (
    "pricerunner",
    "wdc",
    "wdc-computers",
    "abt-buy",
    "amazon-google",
    "shopee",
    "altosight",
    "tvs",
    "polish-groceries",
    "arabic-drugs",
    "romanian-books",
)
FIELDS = ("merchant", "identifier", "brand", "description", "price", "currency")
_RUN = re.compile(r"([a-z]+|\d+)")
_MEASURE = re.compile(
    r"(?<![a-z\d])(?:\d+\.\d+[a-z]*|\d+ ?(?:[gtm]b|[gm]?hz|[cm]m|kg|mp|rpm|spin|inch|litres?)"
    r"|\d{1,3}[lwk]|\d\d?|\d+0w|[34]g)(?![a-z\d])"
)
_CODE = re.compile(r"[a-z]*\d[a-z\d]*")


def read_offers(data_folder: str | Path, name: str) -> list[dict[str, str]]:
    with (Path(data_folder) / "offers" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def offers_with(titles: Iterable[str], columns: Mapping[str, Sequence[str]]) -> Offers:
    cells = {role: [(cell,) if cell else () for cell in each] for role, each in columns.items()}
    return with_details(Offers.from_titles(titles), cells)


def offers(data_folder: str | Path, count: int, seed: int = 0) -> Iterator[dict[str, str]]:
    """`count` offers with id, title, merchant, category and the true product."""
    return islice(_rounds(read_offers(data_folder, "pricerunner"), seed), count)


def _rounds(rows: list[dict[str, str]], seed: int) -> Iterator[dict[str, str]]:
    templates = [_template(row["title"]) for row in rows]
    runs = sorted({run for _, parts in templates for run in parts})
    ids = count_from()
    for round_ in count_from():
        rng = random.Random(f"{seed}/{round_}")
        renamed = {run: _renamed(run, rng) if round_ else run for run in runs}
        for row, (template, parts) in zip(rows, templates, strict=True):
            title = template.format(*map(renamed.__getitem__, parts))
            if round_ and not parts:
                # Without a code of its own, the title would be a plain copy.
                key = f"{seed}/{round_}/{row['product']}"
                title += f" x{crc32(key.encode()):08x}"
            yield {
                "id": str(next(ids)),
                "title": title,
                "merchant": row["merchant"],
                "category": row["category"],
                "product": f"{round_}-{row['product']}",
            }


def _template(title: str) -> tuple[str, list[str]]:
    """The title with a gap for each run of letters or digits in a code, and those runs."""
    measures = {at for found in _MEASURE.finditer(title) for at in range(*found.span())}
    parts: list[str] = []

    def gaps(code: re.Match[str]) -> str:
        if code.start() in measures:
            return code[0]
        runs = _RUN.findall(code[0])
        parts.extend(runs)
        return "{}" * len(runs)

    return _CODE.sub(gaps, title.replace("{", "(").replace("}", ")")), parts


def _renamed(run: str, rng: random.Random) -> str:
    """Equal runs get equal names, so a code's spellings still agree. Short prefixes stay."""
    if run.isdigit():
        return str(rng.randrange(10 ** (len(run) - 1), 10 ** len(run)))
    return run if len(run) < 4 else "".join(rng.choices(string.ascii_lowercase, k=len(run)))


if __name__ == "__main__":
    for offer in offers(sys.argv[1], int(sys.argv[2])):
        sys.stdout.buffer.write(orjson.dumps(offer) + b"\n")
