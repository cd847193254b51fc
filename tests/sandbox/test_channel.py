"""The decoder trusts nothing: any bytes give a value, a wait for more, or `MalformedError`."""

from contextlib import suppress
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec.msgpack import Ext

from grader.checks import show
from grader.sandbox import channel, values
from grader.sandbox.channel import MalformedError
from grader.sandbox.output import KEPT_CHARACTERS, HeadAndTail
from grader.sandbox.pictures import is_small_png

keys = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.fractions()
plain = st.recursive(
    keys | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner)
        | st.frozensets(keys)
    ),
    max_leaves=12,
)
small = st.integers(-2, 3) | st.sampled_from([2**31, 2**63 - 1, -(2**63)])
kinds = st.sampled_from(["list", "tuple", "dict", "set", "int", "fraction", "reference", "tensor"])
contents = st.builds(Ext, st.integers(-2, 1), st.binary(max_size=16))
near_misses = st.recursive(
    st.none() | st.booleans() | small | st.floats() | st.text("0f-_x ", max_size=3) | contents,
    lambda inner: (
        st.builds(lambda kind, parts: [kind, *parts], kinds, st.lists(inner, max_size=4))
        | st.tuples(
            st.just("array"), st.sampled_from([*values.DTYPES, "O"]), st.lists(small | inner), inner
        )
    ),
    max_leaves=10,
)


def framed(data):
    return channel.frame(channel.Returned(1, "", data))


def received(frame):
    reply = channel.take_reply(bytearray(frame))
    if isinstance(reply, channel.Returned):
        return values.decode(reply.value, lambda reference: reference, tensors=False)
    return reply


def across(value):
    return received(framed(values.encode(value, pytest.fail, arrays=True)))


@given(plain)
def test_plain_data_crosses_unchanged(value):
    assert across(value) == value


@given(arrays.arrays(st.sampled_from(values.DTYPES), arrays.array_shapes(min_side=0)))
def test_an_array_crosses_unchanged(array):
    np.testing.assert_array_equal(across(array), array, strict=True)


@settings(max_examples=300)
@given(near_misses)
def test_anything_well_framed_can_be_shown_or_is_malformed(data):
    with suppress(MalformedError):
        assert isinstance(show(received(framed(data))), str)


@settings(max_examples=300)
@given(plain, st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=4))
def test_a_damaged_reply_can_be_shown_or_is_malformed(value, damage):
    frame = bytearray(framed(values.encode(value, pytest.fail, arrays=True)))
    for position, byte in damage:
        frame[position % len(frame)] = byte
    with suppress(MalformedError):
        assert isinstance(show(received(frame)), str)


def nested(depth, inner):
    return inner if depth == 0 else [nested(depth - 1, inner)]


def test_the_deepest_value_that_can_be_sent_can_be_read():
    assert show(across(nested(channel.MAX_DEPTH, np.ones(1)))).count("[") == channel.MAX_DEPTH + 1
    with pytest.raises(values.TooLargeError):
        across(nested(channel.MAX_DEPTH + 1, 0))


SAME_HASH = [["int", f"{n * (2**61 - 1):x}"] for n in range(100)]


@pytest.mark.parametrize(
    "data",
    [
        {"a": 1},
        nested(100, 0),
        ["list", *[0] * channel.MAX_VALUES],
        ["set", *SAME_HASH],
        ["dict", *(part for key in SAME_HASH for part in (key, 0))],
        ["dict", ["list"], 0],
        ["dict", "odd"],
        ["int", "f" * 5_000],
        ["fraction", "1", "0"],
        ["array", "object", [1], Ext(0, bytes(8))],
        ["array", "float64", [10**9, 0], Ext(0, b"")],
        ["array", "float64", [-1], Ext(0, bytes(8))],
        ["array", "float64", [2], Ext(0, bytes(8))],
        ["tensor", "float64", [1], Ext(0, bytes(8))],
    ],
    ids=lambda data: str(data)[:30],
)
def test_a_value_made_to_cost_time_or_to_confuse_is_malformed(data):
    with pytest.raises(MalformedError):
        received(framed(data))


def test_a_length_past_the_limit_is_refused_before_its_body_arrives():
    with pytest.raises(MalformedError):
        received(channel.HEADER.pack(channel.MAX_MESSAGE_BYTES + 1))


def test_a_reply_may_arrive_a_byte_at_a_time():
    buffer, replies = bytearray(), []
    for byte in framed(1) + framed(2):
        buffer.append(byte)
        replies += filter(None, [channel.take_reply(buffer)])
    assert [reply.value for reply in replies] == [1, 2]


def test_numbers_of_other_types_cross_as_plain_ones():
    found = across([np.float32(0.5), np.int8(3), np.bool_(True), Fraction(1, 3), range(2)])
    assert msgspec.to_builtins(found[:3]) == [0.5, 3, True]
    assert found[3:] == [Fraction(1, 3), [0, 1]]


def test_sympys_numbers_and_truth_values_cross_as_plain_ones():
    from sympy import Float, I, Integer, Rational, Symbol, oo, sqrt

    given = [oo, -oo, sqrt(2), Float(0.5), Integer(3), Rational(1, 3), Integer(1) > 2]
    found = across(given)
    assert found == [np.inf, -np.inf, 2**0.5, 0.5, 3, Fraction(1, 3), False]
    assert found[-1] is False
    kept = values.Reference(1, "Expr", False, False)
    assert values.encode([I, Symbol("x")], lambda _value: kept, arrays=True)[1:] == (
        [["reference", 1, "Expr", False, False]] * 2
    )


@given(st.lists(st.integers(0, 3 * KEPT_CHARACTERS), max_size=6))
def test_output_keeps_its_head_and_tail(lengths):
    kept, pieces = HeadAndTail(), [str(index) * length for index, length in enumerate(lengths)]
    for piece in pieces:
        kept.add(piece)
    whole = "".join(pieces)
    cut = f"{whole[:KEPT_CHARACTERS]}\n[…]\n{whole[-KEPT_CHARACTERS:]}"
    assert kept.take() == (cut if len(whole) > 2 * KEPT_CHARACTERS else whole)


@pytest.mark.parametrize(("side", "accepted"), [(900, True), (100_000, False)])
def test_a_picture_that_would_expand_too_far_is_dropped(side, accepted):
    header = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + side.to_bytes(4, "big") * 2
    assert is_small_png(header + bytes(20)) == accepted
