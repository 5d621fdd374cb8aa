"""Pair taps that are sorted by card and time into trips."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .records import Reason

# Exits sort first: at the same instant, a passenger leaves one trip before starting the next.
EXIT, ENTRY, UNKNOWN = 0, 1, 2


class Taps(NamedTuple):
    card: np.ndarray
    second: np.ndarray
    kind: np.ndarray
    station: np.ndarray

    def take(self, which: np.ndarray | slice) -> Taps:
        return Taps(*(column[which] for column in self))


def whole_cards(batches: Iterable[Taps]) -> Iterator[Taps]:
    """The same taps in batches that never split a card."""
    held: list[Taps] = []
    for batch in batches:
        last_card = int(np.searchsorted(batch.card, batch.card[-1]))
        if last_card:
            yield _joined([*held, batch.take(slice(last_card))])
            held = []
        held.append(batch.take(slice(last_card, None)))
    if held:
        yield _joined(held)


def pair(taps: Taps) -> tuple[dict[str, np.ndarray], int]:
    """A record for each trip and for each tap left over, and the number of duplicates.

    A trip is an entry directly followed by the same card's exit.
    """
    is_repeat = np.logical_and.reduce([column == _before(column) for column in taps])
    is_repeat[0] = False
    taps = _entries_before_instant_exits(taps.take(~is_repeat))
    is_entry, is_exit = taps.kind == ENTRY, taps.kind == EXIT
    begins = is_entry & _after(is_exit & _same_card(taps))
    first = np.flatnonzero(~_before(begins))
    is_trip = begins[first]
    last = first + is_trip
    reason = np.select(
        [is_trip, is_entry[first], is_exit[first]],
        [Reason.KEPT, Reason.UNPAIRED_ENTRY, Reason.UNPAIRED_EXIT],
        Reason.INCOMPLETE_TAP,
    )
    records = {
        "origin": taps.station[first],
        "destination": taps.station[last],
        "entered": taps.second[first],
        "exited": taps.second[last],
        "reason": reason.astype(np.int8),
    }
    return records, int(is_repeat.sum())


def _entries_before_instant_exits(taps: Taps) -> Taps:
    """Put an entry before an exit of the same instant, unless that exit ends an earlier trip."""
    follows_entry = _before(taps.kind == ENTRY) & _same_card(taps)
    is_instant = _same_card(taps) & (taps.second == _before(taps.second)) & (taps.kind == ENTRY)
    exits = np.flatnonzero((taps.kind == EXIT) & ~follows_entry & _after(is_instant))
    if not len(exits):
        return taps
    order = np.arange(len(taps.card))
    order[exits], order[exits + 1] = exits + 1, exits
    return taps.take(order)


def _same_card(taps: Taps) -> np.ndarray:
    """Whether each tap has the card of the one before it."""
    return np.concatenate([[False], taps.card[1:] == taps.card[:-1]])


def _before(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, values.dtype), values[:-1]])


def _after(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[1:], np.zeros(1, values.dtype)])


def _joined(batches: list[Taps]) -> Taps:
    return Taps(*map(np.concatenate, zip(*batches, strict=True)))
