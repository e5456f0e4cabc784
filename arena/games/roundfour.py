"""Round Four: two to four players line chips up across four turning rings.

A set of holes is a bitboard, ring after ring. Within a ring come first its holes on the spokes, in order,
then the holes one click past those, and so on. So the spokes of all rings line up after a shift, and a turn
is three shifts. A *stack* holds one such bitboard per seat, side by side, and serves all seats at once.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from itertools import accumulate
from math import gcd
from typing import ClassVar

from arena.games.base import Description, Game, State
from arena.games.discs import max_moves_option, note_position
from arena.games.options import Number, Option
from arena.text import counted

RINGS = "abcd"
TURN = "turn:"
MOST_HOLES = 99
NO_PIT = "-"


class _Rings(Option):
    default = "22222222/2121212121212121/2121212121212121/2121212121212121"
    valid = f"four rings joined by /, each 1 to {MOST_HOLES} holes of depth 1 or 2"

    def read(self, text: str) -> str:
        if not re.fullmatch("/".join([f"[12]{{1,{MOST_HOLES}}}"] * len(RINGS)), text):
            raise ValueError(text)
        return text


class RoundFour(Game):
    name = "roundfour"
    title = "Round Four"
    summary = "Round Four: two to four players line up chips across four turning rings"
    options: ClassVar[Mapping[str, Option]] = {
        "players": Number(2, 2, 4),
        "chips": Number(25, 1, 1000),
        "max_moves": max_moves_option(400),
        "rings": _Rings(),
    }
    notation = "A move is a ring and a hole (b3), or a turn of a ring by one hole (turn:b)."

    def __init__(self, spec: str, players: int, chips: int, max_moves: int, rings: str) -> None:
        self.spec, self.seats, self.chips, self.max_moves = spec, players, chips, max_moves
        self.depths = tuple(tuple(map(int, ring)) for ring in rings.split("/"))
        """The depth of each hole, 1 or 2, by ring from the centre and then clockwise.

        A hole of 2 has a pit.
        """
        sizes = [len(ring) for ring in self.depths]
        count = gcd(*sizes)
        self.spokes = tuple(tuple(spoke * size // count for size in sizes) for spoke in range(count))
        """For each spoke, the index from 0 of its hole in each ring."""
        *self.offsets, self.size = accumulate(sizes, initial=0)
        self.bits = [
            [1 << offset + hole % (size // count) * count + hole // (size // count) for hole in range(size)]
            for offset, size in zip(self.offsets, sizes)  # noqa: B905 (strict needs Python 3.10)
        ]
        """The bit that stands for each hole in a bitboard, indexed by ring and then by hole."""
        places = [(ring, hole) for ring, size in enumerate(sizes) for hole in range(size)]
        self.place_of = {f"{RINGS[ring]}{hole + 1}": (ring, hole) for ring, hole in places}
        self.holes = {move: self.bits[ring][hole] for move, (ring, hole) in self.place_of.items()}
        self.pits = sum(self.bits[ring][hole] for ring, hole in places if self.depths[ring][hole] == 2)
        self.every_seat = sum(1 << seat * self.size for seat in range(players))
        """The multiplier that copies a bitboard into every seat's part of a stack."""
        self.first_ring_spokes = (1 << count) - 1
        self.turns = {TURN + letter: ring for ring, letter in enumerate(RINGS)}
        self.turn_masks = [self._masks(ring) for ring in range(len(RINGS))]

    def _masks(self, ring: int) -> tuple[int, ...]:
        bits = self.bits[ring]
        step = len(bits) // len(self.spokes)
        before_spokes = sum(bits[step - 1 :: step])
        groups = (sum(bits) - before_spokes, before_spokes - bits[-1], bits[-1])
        return (*(holes * self.every_seat for holes in groups), len(bits))

    def turned(self, stack: int, ring: int) -> int:
        """Return `stack` with every chip in the ring numbered `ring` moved on by one hole."""
        between, before_spokes, last, size = self.turn_masks[ring]
        count = len(self.spokes)
        return (
            stack & ~(between | before_spokes | last)
            | (stack & between) << count
            | (stack & before_spokes) >> size - count << 1
            | (stack & last) >> size - 1
        )

    def lines(self, shown: int) -> int:
        """Find the winning lines in `shown`, the stack of the chips that count.

        Returns a stack that has the innermost hole of each spoke on which one seat holds all four rings.
        """
        _, b, c, d = self.offsets
        return shown & shown >> b & shown >> c & shown >> d & self.first_ring_spokes * self.every_seat

    @property
    def actions(self) -> tuple[str, ...]:
        return (*self.holes, *self.turns)

    def rules(self) -> list[str]:
        return [
            f"Each of {self.seats} players has {self.chips} chips. A move puts one in a hole (b3), or turns "
            "a ring one hole clockwise (turn:b).",
            "A chip over an empty pit sinks in, and stays there when the ring turns. Only the uppermost chip "
            "of a hole counts.",
            f"Four along a spoke wins. A third repetition or {self.max_moves:,} moves is a draw.",
        ]

    def drawing(self) -> dict[str, object]:
        key = "Dark holes have a pit. A small chip lies in one; a dot is a covered chip."
        return {"shape": "rings", "rings": self.depths, "spokes": len(self.spokes), "key": key}

    def start(self) -> RoundFourState:
        state = RoundFourState()
        state.game, state.moves, state.to_move, state.scores = self, [], 1, None
        state.top = state.bottom = state.top_filled = 0
        state.empty_pits = self.pits
        state.chips = (self.chips,) * self.seats
        state.seen = (state.key(),)
        return state


class RoundFourState(State):
    __slots__ = ("bottom", "chips", "empty_pits", "seen", "top", "top_filled")

    game: RoundFour
    top: int
    """The stack (one bitboard for each seat) of the chips in the top level, which move when a ring turns."""
    bottom: int
    """The stack of the chips that lie in pits, which stay where they are when a ring turns."""
    top_filled: int
    empty_pits: int
    chips: tuple[int, ...]
    """How many chips each seat has left to place."""
    seen: tuple[Hashable, ...]

    def legal_moves(self) -> list[str]:
        if self.scores:
            return []
        if not self.chips[self.to_move - 1]:
            return [*self.game.turns]
        filled = self.top_filled
        return [*[move for move, hole in self.game.holes.items() if not filled & hole], *self.game.turns]

    def opening_moves(self) -> list[str]:
        return [move for move in self.legal_moves() if move in self.game.holes] or self.legal_moves()

    def play(self, move: str) -> None:
        game, seat = self.game, self.to_move - 1
        hole = game.holes.get(move)
        if self.scores:
            raise self._refusal(move)
        if hole and self.chips[seat] and not hole & self.top_filled:
            self._place(hole, seat)
        elif move in game.turns:
            self._turn(game.turns[move])
        else:
            raise self._refusal(move)
        self.moves.append(move)
        if lines := game.lines(self.shown()):
            in_turn_order = ((seat + later) % game.seats for later in range(game.seats))
            winner = next(
                each for each in in_turn_order if lines >> each * game.size & game.first_ring_spokes
            )
            self.scores = tuple(float(each == winner) for each in range(game.seats))
        self.to_move = self.to_move % game.seats + 1
        self.seen = note_position(self, () if hole else self.seen, game.max_moves)

    def _place(self, hole: int, seat: int) -> None:
        if hole & self.empty_pits:
            self.empty_pits ^= hole
            self.bottom |= hole << seat * self.game.size
        else:
            self.top_filled |= hole
            self.top |= hole << seat * self.game.size
        self.chips = (*self.chips[:seat], self.chips[seat] - 1, *self.chips[seat + 1 :])

    def _turn(self, ring: int) -> None:
        game = self.game
        top, filled = game.turned(self.top, ring), game.turned(self.top_filled, ring)
        falling = filled & self.empty_pits
        fallen = top & falling * game.every_seat
        self.top, self.top_filled = top ^ fallen, filled ^ falling
        self.bottom |= fallen
        self.empty_pits ^= falling

    def shown(self) -> int:
        """Return the stack of the chips that count towards a line, which are the uppermost of each hole."""
        return self.top | self.bottom & ~(self.top_filled * self.game.every_seat)

    def winning_moves(self) -> list[str]:
        game = self.game
        own = self.shown() >> (self.to_move - 1) * game.size
        a, b, c, d = [own >> offset & game.first_ring_spokes for offset in game.offsets]
        # A move changes one ring, so it can win only on a spoke that is held in the other three.
        gaps = (b & c & d, a & c & d, a & b & d, a & b & c)
        if self.scores or not any(gaps):
            return []
        holes = sum(gap << game.offsets[ring] for ring, gap in enumerate(gaps)) & ~self.top_filled
        wins = []
        if holes and self.chips[self.to_move - 1]:
            wins = [move for move, hole in game.holes.items() if hole & holes]
        for move, ring in game.turns.items():
            if gaps[ring] and (scores := self.after(move).scores) and scores[self.to_move - 1] == 1:
                wins.append(move)
        return wins

    def copy(self) -> RoundFourState:
        twin = RoundFourState()
        twin.game = self.game
        twin.moves = self.moves.copy()
        twin.to_move = self.to_move
        twin.scores = self.scores
        twin.top = self.top
        twin.bottom = self.bottom
        twin.top_filled = self.top_filled
        twin.empty_pits = self.empty_pits
        twin.chips = self.chips
        twin.seen = self.seen
        return twin

    def key(self) -> Hashable:
        return self.top, self.bottom, self.to_move

    def board_text(self) -> str:
        """Return eight rows: the top levels of rings `a` to `d`, then their pits, with `-`
        for a hole with none.
        """
        game = self.game
        tops = [[self._owner(self.top, hole) for hole in ring] for ring in game.bits]
        pits = [
            [self._owner(self.bottom, hole) if hole & game.pits else NO_PIT for hole in ring]
            for ring in game.bits
        ]
        return "/".join(map("".join, tops + pits))

    def _owner(self, stack: int, hole: int) -> str:
        chip = stack & hole * self.game.every_seat
        return str((chip.bit_length() - 1) // self.game.size + 1) if chip else "."

    def winning_cells(self) -> list[tuple[int, int]]:
        """Return the holes of the winner's spokes, each as (ring, hole) from 0."""
        game = self.game
        if not self.scores or 1 not in self.scores:
            return []
        lines = game.lines(self.shown()) >> self.scores.index(1) * game.size
        return [cell for at, spoke in enumerate(game.spokes) if lines >> at & 1 for cell in enumerate(spoke)]

    def last_cells(self) -> list[tuple[int, int]]:
        """Return the hole that the last move filled, or every hole of the ring that it turned."""
        game = self.game
        if not self.moves:
            return []
        if (ring := game.turns.get(self.moves[-1])) is None:
            return [game.place_of[self.moves[-1]]]
        return [(ring, hole) for hole in range(len(game.depths[ring]))]

    def describe(self, move: str) -> Description:
        if move in self.game.turns:
            return Description(f"Turns ring {move[-1]} one hole clockwise.")
        return Description("The chip sinks into the pit." if self.game.holes[move] & self.empty_pits else "")

    def counters(self) -> list[int]:
        return [*self.chips[self.to_move - 1 :], *self.chips[: self.to_move - 1]]

    def holdings(self) -> list[str]:
        return [counted(count, "chip") for count in self.chips]
