"""Our three fields as numbers, so that a document and its ledger row compare at once."""

import re
from typing import Any
from zlib import crc32

from clustercar.jobs.changes.keys import Keys, stable_hash

_PRODUCT_ID = re.compile(r"[0-7][0-9a-f]{15}")
SCORE_STEPS, _SCORE_BITS = 1000, 10


def product_text(product: int) -> str:
    return f"{product:016x}"


def product_number(text: str) -> int:
    """An id that is not of our own making is a master's."""
    return int(text, 16) if _PRODUCT_ID.fullmatch(text) else stable_hash(text)


def written_number(text: Any) -> int:
    """Negative for a master's id, which no other product may take over, and 0 for none."""
    if not isinstance(text, str):
        return 0
    return product_number(text) * (1 if _PRODUCT_ID.fullmatch(text) else -1)


def seal_of(source: str, fingerprint: int, product: int) -> str:
    """It shows that the product was found for this very text, and not copied along with it."""
    return f"{stable_hash(source, str(fingerprint), str(product)):x}"


def label_stamp(label: str) -> int:
    """Leaves the low bits free for the score, in thousandths."""
    return (crc32(label.encode(errors="replace")) + 1) << _SCORE_BITS


def score_of_stamps(stamps: Keys) -> Keys:
    return stamps % (1 << _SCORE_BITS)


def extras_stamp(ours: Any) -> int:
    """The stamp of a document's `clustercar` object; 0 unless it has a label and a score."""
    match ours:
        case {"label": str(label), "score": int() | float() as score} if 0 <= score <= 1:
            return label_stamp(label) + round(score * SCORE_STEPS)
    return 0
