"""The caller's embeddings, checked and scaled."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.text.tokens import Floats

Vectors = Sequence[Sequence[float] | None] | NDArray[np.floating]


def embedding_rows(vectors: Vectors) -> Floats:
    """A unit row for each, or zeros for None or an empty one. No columns if all are such."""
    try:
        given = [row for row, vector in enumerate(vectors) if vector is not None and len(vector)]
        if not given:
            return np.zeros((len(vectors), 0), np.float32)
        with np.errstate(over="ignore"):
            rows = np.array([vectors[row] for row in given], np.float32)
    except (TypeError, ValueError, OverflowError):
        rows = np.empty(0, np.float32)
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise InputError("vectors must be lists of finite numbers, all of one length.")
    embedded = np.zeros((len(vectors), rows.shape[1]), np.float32)
    embedded[given] = of_unit_length(rows)
    return embedded


def of_unit_length(rows: Floats) -> Floats:
    """A row that is zero but for rounding becomes zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))[:, None]
    scaled: Floats = np.empty_like(rows, np.float32)
    np.divide(rows, np.where(lengths > 1e-5, lengths, np.inf), out=scaled)
    return scaled
