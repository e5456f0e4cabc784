"""This module makes positions into a network's input. A search spends much of its time here."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.games import Game, State
from arena.games.arrays import array_like, first_array
from arena.games.openspiel import OpenSpielGame
from arena.sdk.layouts import WHOLE_ARRAY, Board, Layout, terms_of

_first_array = lru_cache(maxsize=8)(first_array)


class Positions:
    """This holds positions of one game as arrays, from which any layout can be made."""

    def __init__(self, states: Sequence[State]) -> None:
        self._states, game = states, states[0].game
        self._has_bitboards = _has_bitboards(game)
        if self._has_bitboards:
            self._seats = _discs_of(game, states)
        else:
            first = _first_array(game)
            self._seats = np.array([array_like(first, state) for state in states])
        self._words: dict[str, Any] = {}
        masks = b"".join([_mask(game, *state.legal_moves()) for state in states])
        self.legal = np.frombuffer(masks, bool).reshape(len(states), -1)

    def laid_out(self, layout: Layout) -> Any:
        """Return the positions as one array, with an axis that counts them before the layout's."""
        if type(self._states[0]).to_array is not State.to_array:
            layout = self._of_own_array(layout)
        if layout.planes == WHOLE_ARRAY:
            array = self._seats
        elif layout.planes == "mine+theirs":
            array = self._seats[..., :2]
        else:
            planes = _terms(layout.planes)
            array = np.zeros((*self._seats.shape[:3], len(planes)), np.int32)
            for at, terms in enumerate(planes):
                for factor, word in terms:
                    array[..., at] += self._plane(word) if factor == 1 else factor * self._plane(word)
        return (array if layout.rows == "top" else array[:, ::-1]).transpose(_order(layout.axes))

    def _of_own_array(self, layout: Layout) -> Layout:
        """Return what a layout means in a game that defines `to_array`, whose planes have no names."""
        game, named = self._states[0].game, Board(*self._seats.shape[1:]).named_layouts()
        if layout.planes == named["channels"].planes:
            return layout._replace(planes=WHOLE_ARRAY)
        if layout == named["openspiel"] and isinstance(game, OpenSpielGame) and self._seats.shape[3] == 3:
            return named["channels"]
        raise InputError(
            f"{game.spec} has planes of its own. Add :planes=channels if the model takes them as its first "
            "axis, or :planes=pettingzoo if as its last."
        )

    @cached_property
    def _cells(self) -> Any:
        if self._has_bitboards:
            movers = np.array([state.to_move for state in self._states], np.uint8)[:, None, None]
            return self._seats[..., 0] * movers + self._seats[..., 1] * (3 - movers)
        boards, width = [state.rows() for state in self._states], self._seats.shape[2]
        return np.array([[row + [0] * (width - len(row)) for row in rows] for rows in boards])

    def _plane(self, word: str) -> Any:
        if word not in self._words:
            self._words[word] = np.asarray(self._marked(word), np.int32)
        return self._words[word]

    def _marked(self, word: str) -> Any:
        if word in ("mine", "theirs"):
            return self._seats[..., ("mine", "theirs").index(word)]
        if word in ("ones", "zeros"):
            return word == "ones"
        if word == "turn":
            return np.array([state.to_move == 1 for state in self._states])[:, None, None]
        cells = self._cells
        if word in ("empty", "first", "second"):
            return cells == ("empty", "first", "second").index(word)
        if word == "playable":
            return (cells == 0) & np.concatenate([cells[:, 1:] > 0, np.ones_like(cells[:, :1], bool)], 1)
        marks = np.zeros_like(cells)
        for mark, state in zip(marks, self._states, strict=True):
            for row, column in state.last_cells():
                mark[row, column] = 1
        return marks


@lru_cache(maxsize=1024)
def _terms(planes: str) -> list[list[tuple[int, str]]]:
    return [terms_of(plane) for plane in planes.split("+")]


@lru_cache
def _order(axes: str) -> tuple[int, ...]:
    return 0, *(("rows", "columns", "planes").index(axis) + 1 for axis in axes.split("+"))


@lru_cache(maxsize=2048)
def _mask(game: Game, *legal: str) -> bytes:
    """Return a byte for each of the game's actions, which is 1 if it is among the `legal` moves."""
    return bytes(map(set(legal).__contains__, game.actions))


def _has_bitboards(game: Game) -> bool:
    """Return whether `to_array` holds just the two bitboards of a `DiscState`."""
    return game.bundled_name in ("connect4", "five", "popout")


def _discs_of(game: Any, states: Sequence[Any]) -> Any:
    """Return what `to_array` gives for each state, straight from its bitboards."""
    cells, (size, places) = game.all_cells, _bit_places(game)
    boards = [
        (tally & cells).to_bytes(size, "little") for each in states for tally in (each.mover, each.waiter)
    ]
    bits = np.unpackbits(np.frombuffer(b"".join(boards), np.uint8), bitorder="little")
    return bits.reshape(len(states), -1).take(places, 1)


@lru_cache(maxsize=8)
def _bit_places(game: Any) -> tuple[int, Any]:
    """Return the bytes in a bitboard, and the bit of two such that holds each row, column and plane."""
    size = (game.width * game.stride + 7) // 8
    rows, columns, planes = np.indices((game.height, game.width, 2))
    return size, planes * size * 8 + columns * game.stride + game.height - 1 - rows
