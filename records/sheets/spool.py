"""Rows kept on disk, for a file that is read several times and is too long to hold."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, Literal, TypeVar

T = TypeVar("T")
CHUNK = 1000


class Spool(Generic[T]):
    """A list that can only grow and be read in order. Its file is private, and goes with it."""

    def __init__(self, rows: Iterable[T] = (), *, chunk: int = CHUNK) -> None:
        """`chunk` rows are in memory at a time."""
        self._chunk = chunk
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed on the next line's terms)
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self._latest: list[T] = []
        self.extend(rows)

    def extend(self, rows: Iterable[T]) -> None:
        for row in rows:
            self.append(row)

    def append(self, row: T) -> None:
        if len(self._latest) == self._chunk:
            self._starts.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(self._latest, self._file)
            self._latest = []
        self._latest.append(row)

    def __getitem__(self, index: Literal[-1]) -> T:
        return self._latest[index]

    def __len__(self) -> int:
        return self._chunk * len(self._starts) + len(self._latest)

    def __iter__(self) -> Iterator[T]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
        yield from self._latest
