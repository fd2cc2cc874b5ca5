"""A file's rows, kept on disk between the two passes so that the file is parsed once."""

import pickle
from collections.abc import Iterator
from itertools import islice
from typing import IO

from clustercar.errors import InputError
from clustercar.files.source import FileRow, Rejection

_ROWS_AT_ONCE = 200


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        """`file` is an unnamed temporary one, so nothing but our own pickles is ever loaded."""
        self._file, self._starts = file, list[int]()

    def keeping(self, rows: Iterator[FileRow | Rejection]) -> Iterator[FileRow | Rejection]:
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            self._starts.append(self._file.tell())
            try:
                pickle.dump([(*row,) for row in some], self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise InputError(
                    f"Cannot keep the rows in a temporary file: {error.strerror}. Set TMPDIR to "
                    "a folder with room for them."
                ) from error
            yield from some

    def __iter__(self) -> Iterator[FileRow | Rejection]:
        for start in self._starts:
            self._file.seek(start)
            for place, rest in pickle.load(self._file):
                yield Rejection(place, rest) if isinstance(rest, str) else FileRow(place, rest)
