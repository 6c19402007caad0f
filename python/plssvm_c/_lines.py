"""What is done to a LIBSVM file's lines before the library parses them: cutting out a part, and
taking the lists of labels and the query ids, which a data set cannot hold."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

# A line's labels, which are its first token unless that has a colon; and its query id.
_HEAD = re.compile(rb"\s*(?:([^\s:#]+)(?![^\s#]))?\s*(?:qid:([^\s#]*))?")


def lines_of_part(file: IO[bytes], offset: int, length: int) -> Iterator[bytes]:
    """Parts that meet at the same byte share no line, and miss none."""
    position = offset
    if offset > 0:
        file.seek(offset)
        position += len(file.readline())
    end = offset + length if length > 0 else math.inf
    while position <= end and (line := file.readline()):
        position += len(line)
        yield line


class RowHeads:
    """Collects what precedes the rows' features."""

    def __init__(self, name: str, wants_labels: bool, wants_ids: bool) -> None:
        self._name = name
        self._wants_labels = wants_labels
        self._wants_ids = wants_ids
        self._ids: list[int] = []
        self.labels: list[tuple[float, ...]] = []

    def take(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Yields the same lines, with 0 in place of each list of labels."""
        split = (line for text in lines for line in text.splitlines(keepends=True))  # at CR too
        for number, line in enumerate(split, 1):
            yield self._take_line(number, line.removeprefix(codecs.BOM_UTF8))

    def _take_line(self, number: int, line: bytes) -> bytes:
        head = _HEAD.match(line)
        if head is None or line.lstrip()[:1] in (b"", b"#"):
            return line
        labels, query = head.groups()
        if self._wants_ids and query is not None:
            if not re.fullmatch(rb"[-+]?\d{1,19}", query) or not -(2**63) <= int(query) < 2**63:
                raise self._refusal(number, query, "a qid must be a whole number of 64 bits")
            self._ids.append(int(query))
        if not self._wants_labels:
            return line
        self.labels.append(self._parse_labels(number, labels) if labels else ())
        return b"0 " + line[head.end(1) if labels else 0 :]

    def _parse_labels(self, number: int, token: bytes) -> tuple[float, ...]:
        try:
            labels = sorted(map(float, token.split(b",")))
        except ValueError:
            labels = [math.nan]
        if not all(map(math.isfinite, labels)):
            raise self._refusal(number, token, "the labels must be numbers, with commas between")
        return tuple(labels)

    def _refusal(self, number: int, token: bytes, cause: str) -> ValueError:
        quoted = token[:40].decode(errors="replace")
        return ValueError(f"{self._name}: line {number}: {quoted!r}: {cause}")

    def query_ids(self, rows: int) -> NDArray[np.int64]:
        if len(self._ids) not in (0, rows):
            raise ValueError(f"{self._name}: only {len(self._ids)} of its {rows} rows have a qid")
        return np.array(self._ids, np.int64)
