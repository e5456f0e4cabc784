"""The tables with which the alpha-beta kernel follows and values every line of a board.

A line's state has four digits in base `connect + 1`. From the lowest: its discs of colour 0, its discs of
colour 1, its empty cells on the rows that fall to colour 0, and whether it is upright.
"""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from arena.games.grid import GridGame
from arena_engines.layouts import SIDE, AlphaBeta, ThreatWeights


class Weights(NamedTuple):
    """The weights of the compiled evaluation of Connect Four and Five-in-a-Row. A lead of 100 is clear."""

    lines: tuple[int, ...] = (8, 8, 3, 1)
    """The worth of a line that can still be completed, by how many discs it lacks: 1, 2 and so on."""
    line_on_own_rows: tuple[int, ...] = (0, 3, 1, 0)
    """What such a line gains for each empty cell that would fall to its owner, and loses for each other."""
    upright_lines: tuple[int, ...] = (0, 3, 1, 0)
    """The worth of a vertical line, by how many discs it lacks, in place of the two above."""
    threat_on_own_row: int = 40
    threat_on_other_row: int = 20
    stacked_threats: int = 80
    zugzwang: int = 60


def fill_tables(search: AlphaBeta, game: GridGame, weights: Weights) -> None:
    """Write the lines of `game`, their worth and the hash keys into `search`, whose tables must be zeros."""
    base = game.connect + 1
    search.own_rows = own_rows = sum(1 << row for row in range(game.height % 2, game.height, 2))
    search.weights = ThreatWeights(
        weights.threat_on_own_row, weights.threat_on_other_row, weights.stacked_threats, weights.zugzwang
    )
    rng = Random(0)
    for cell in range(game.width * SIDE):
        for colour in (0, 1):
            search.keys[colour][cell] = rng.getrandbits(64)
            search.steps[colour][cell] = base**colour - (own_rows >> cell % SIDE & 1) * base**2
    for index, line in enumerate(_lines(game)):
        search.line_count = index + 1
        search.line_starts[index], search.line_strides[index] = line.start, line.step
        on_own_rows = sum(own_rows >> cell % SIDE & 1 for cell in line)
        search.blank_states[index] = on_own_rows * base**2 + (line.step == 1) * base**3
        for cell in line:
            search.lines_through[cell][search.count_through[cell]] = index
            search.count_through[cell] += 1
    for missing in range(1, game.connect):
        for on_own_rows in range(missing + 1):
            for colour, sign in enumerate((1, -1)):
                state = (game.connect - missing) * base**colour + on_own_rows * base**2
                search.state_threatens[state] = search.state_threatens[state + base**3] = missing == 1
                if missing <= len(weights.lines):
                    bonus = sign * (2 * on_own_rows - missing) * weights.line_on_own_rows[missing - 1]
                    search.state_worth[state] = sign * (weights.lines[missing - 1] + bonus)
                    search.state_worth[state + base**3] = sign * weights.upright_lines[missing - 1]


def _lines(game: GridGame) -> Iterator[range]:
    """Yield the cells of each line of the board, in the kernels' numbering."""
    for bitboard in game.line_cells.values():
        cells = []
        while bitboard:
            column, row = divmod(bitboard.bit_length() - 1, game.stride)
            cells.append(column * SIDE + row)
            bitboard ^= 1 << bitboard.bit_length() - 1
        yield range(cells[-1], cells[0] + 1, cells[0] - cells[1])
