"""Files' contents, each stored once. A longer one is stored as pieces, which others may share."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from grader.gradebook.database import Database
from grader.intake.contents import (
    LARGE_BYTES,
    Content,
    LargeFile,
    LazyFiles,
    chunks_of,
    sha256_of,
    whole,
)
from grader.intake.names import suffix_of

PIECE_BYTES = 8 * 1024  # less is not worth a row of its own
_SAMPLE_BYTES = 16 * 1024
_NOTEBOOK_KEY = re.compile(
    rb'"(?:cell_type|source|outputs|execution_count|metadata|text|[a-z]++/[\w+.-]++)" ?:'
)


class Blobs:
    """Write only inside a transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, name: str, content: Content) -> str:
        """Returns its hash."""
        digest = sha256_of(content)
        if self._db.value("SELECT 1 FROM blobs WHERE hash = ?", digest):
            return digest
        if len(content) < PIECE_BYTES:
            self._db.execute("INSERT INTO blobs VALUES (?, ?)", digest, whole(content))
            return digest
        self._db.execute("INSERT INTO blobs VALUES (?, x'')", digest)
        parts = _notebook_parts(whole(content)) if suffix_of(name) == ".ipynb" else [content]
        for position, piece in enumerate(piece for part in parts for piece in chunks_of(part)):
            query = "INSERT INTO blob_pieces VALUES (?, ?, ?, ?)"
            self._db.execute(query, digest, position, self._add_piece(piece), len(piece))
        return digest

    def files(self, named: Iterable[tuple[str, str]]) -> LazyFiles:
        """From each name and hash."""
        return LazyFiles({name: self._content(digest) for name, digest in named})

    def drop_if_unused(self, digest: str) -> None:
        query = "SELECT 1 FROM files WHERE blob = ?1 UNION SELECT 1 FROM held_files WHERE blob = ?1"
        if self._db.value(query, digest):
            return
        pieces = self._db.rows("SELECT piece FROM blob_pieces WHERE blob = ?", digest)
        self._db.execute("DELETE FROM blobs WHERE hash = ?", digest)
        for (piece,) in pieces:
            if not self._db.value("SELECT 1 FROM blob_pieces WHERE piece = ? LIMIT 1", piece):
                self._db.execute("DELETE FROM pieces WHERE id = ?", piece)

    def _add_piece(self, piece: bytes) -> int | None:
        digest = hashlib.sha256(piece).digest()
        if known := self._db.value("SELECT id FROM pieces WHERE hash = ?", digest):
            return int(known)
        sample = piece[:_SAMPLE_BYTES]
        pays = len(zlib.compress(sample, 1)) < 0.85 * len(sample)  # weights and pictures do not
        stored = zlib.compress(piece, 1) if pays else piece
        query = "INSERT INTO pieces VALUES (NULL, ?, ?, ?)"
        return self._db.execute(query, digest, pays, stored).lastrowid

    def _content(self, digest: str) -> Content:
        size = self._db.value("SELECT sum(size) FROM blob_pieces WHERE blob = ?", digest)
        if size is None:
            return bytes(self._db.value("SELECT content FROM blobs WHERE hash = ?", digest))
        file = LargeFile(size, digest, partial(self._pieces, digest))
        return file if size > LARGE_BYTES else whole(file)

    def _pieces(self, digest: str) -> Iterator[bytes]:
        query = "SELECT piece FROM blob_pieces WHERE blob = ? ORDER BY position"
        if not (pieces := self._db.rows(query, digest)):
            raise LookupError(f"the gradebook no longer holds {digest}")
        for (piece,) in pieces:
            query = "SELECT is_compressed, content FROM pieces WHERE id = ?"
            ((is_compressed, content),) = self._db.rows(query, piece)
            yield zlib.decompress(content) if is_compressed else content


def _notebook_parts(notebook: bytes) -> Iterator[bytes]:
    """Each long output stands alone, so it is stored once whatever is edited around it."""
    cuts = [0, *(key.start() for key in _NOTEBOOK_KEY.finditer(notebook)), len(notebook)]
    position = 0
    for start, end in pairwise(cuts):
        if end - start >= PIECE_BYTES:
            yield from (notebook[position:start], notebook[start:end])
            position = end
    yield notebook[position:]
