"""A file's rows, kept on disk between the two passes so that the file is parsed once."""

import pickle
from collections.abc import Iterator
from typing import IO

from clustercar.errors import InputError
from clustercar.files.survey import Checked


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        """`file` is an unnamed temporary one, so nothing but our own pickles is ever loaded."""
        self._file, self._starts = file, list[int]()

    def keep(self, rows: list[Checked]) -> None:
        self._starts.append(self._file.tell())
        try:
            pickle.dump(rows, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot keep the rows in a temporary file: {error.strerror}. Set TMPDIR to "
                "a folder with room for them."
            ) from error

    def __iter__(self) -> Iterator[Checked]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
