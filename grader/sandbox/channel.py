"""The messages between the check process and a student process: MessagePack, after a length.

The orders that start such a process come first. They are JSON, and none of them is secret.
"""

from __future__ import annotations

import struct
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from grader.limits import Limits

MAX_MESSAGE_BYTES = 8 * 2**20  # apart from the arrays that a request makes room for
MAX_DEPTH = 32
MAX_VALUES = 200_000
BYTES_PER_NUMBER = 8
HEADER = struct.Struct("!I")


class Setup(Struct):
    scratch_root: str
    private: list[str]


class Preload(Struct, tag=True):
    imports: list[str]


class Copy(Struct):
    """Asks the origin for a template."""

    setup: Setup
    imports: list[str]
    home: str
    log: str


class Start(Struct, tag=True):
    scratch: str
    limits: Limits
    imports: list[str]
    given: str | None = None  # a folder that it may read


class Stop(Struct, tag=True):
    pid: int


class MalformedError(Exception):
    """What arrived is not a message, or not a value."""


class Request(Struct, tag=True, array_like=True):
    number: int
    operation: str
    arguments: Any
    seed: int
    arrays: list[memoryview] = []  # the bytes of those among the arguments
    room: int = 0  # for how many numbers in arrays, if the reply may be a large one


class Interrupt(Struct, tag=True, array_like=True):
    """Stop the running request. A forked process gets a signal instead."""


class Place(Struct, array_like=True):
    """Where the student process says that it was."""

    file: str
    cell: int | None
    line: int


class Returned(Struct, tag=True, array_like=True):
    number: int
    output: str
    value: Any
    arrays: Annotated[list[memoryview], msgspec.Meta(max_length=MAX_VALUES)] = []
    keeps_functions: bool = False  # each that was fetched by name still has that name


class Raised(Struct, tag=True, array_like=True):
    number: int
    output: str
    kinds: Annotated[list[str], msgspec.Meta(max_length=100)]  # its class, then the bases
    message: str
    name: str  # the variable or module that was not found, if any
    place: Place | None
    caller: Place | None = None  # the student's line that led to `place`


class Interrupted(Struct, tag=True, array_like=True):
    """Sent at once, so that the line is known even if a bare `except` swallows the interrupt."""

    number: int
    place: Place | None


Reply = Returned | Raised | Interrupted

_REQUESTS = msgspec.msgpack.Decoder(Request | Interrupt)


@cache
def _reply_decoders() -> tuple[msgspec.msgpack.Decoder[Any], msgspec.msgpack.Decoder[Any]]:
    """For a reply with its value left unread, and then for the value.

    That one refuses as it reads: maps, whose keys could collide, and lists too long or too deep.
    """
    scalar: Any = bool | int | float | str | msgspec.msgpack.Ext | None
    value = scalar
    for _level in range(MAX_DEPTH + 3):
        value = scalar | Annotated[list[value], msgspec.Meta(max_length=MAX_VALUES + 1)]  # type: ignore[valid-type]
    unread = msgspec.defstruct("Returned", [("value", msgspec.Raw)], bases=(Returned,))
    return msgspec.msgpack.Decoder(unread | Raised | Interrupted), msgspec.msgpack.Decoder(value)


def frame(message: Struct) -> bytearray:
    framed = bytearray(HEADER.size)
    msgspec.msgpack.Encoder().encode_into(message, framed, HEADER.size)
    HEADER.pack_into(framed, 0, len(framed) - HEADER.size)
    return framed


def is_too_long(length: int, arrays: list[memoryview], room: int) -> bool:
    """Whether a reply is. Only its arrays may use the room, as they cost the least to read."""
    return length > MAX_MESSAGE_BYTES + min(sum(map(len, arrays)), BYTES_PER_NUMBER * room)


def decode_request(body: bytes) -> Request | Interrupt:
    request: Request | Interrupt = _REQUESTS.decode(body)
    return request


def take_reply(received: bytearray, room: int = 0) -> Reply | None:
    """Remove the first reply from `received`, or return None if it has not all arrived."""
    if len(received) < HEADER.size:
        return None
    (length,) = HEADER.unpack_from(received)
    if length > MAX_MESSAGE_BYTES + BYTES_PER_NUMBER * room:
        raise MalformedError("the message is too long")
    end = HEADER.size + length
    if len(received) < end:
        return None
    body = received[HEADER.size : end]
    del received[:end]
    of_replies, of_values = _reply_decoders()
    try:
        reply: Reply = of_replies.decode(body)
        if is_too_long(length, getattr(reply, "arrays", []), room):
            raise MalformedError("the message is too long")
        if isinstance(reply, Returned):
            reply.value = of_values.decode(reply.value)
    except (msgspec.DecodeError, RecursionError, TypeError, ValueError, OverflowError) as error:
        raise MalformedError(str(error)) from None
    return reply
