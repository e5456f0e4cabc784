"""Positions and their values, for training: `arena.solve`, and a run's games as NumPy arrays."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from arena.analysis.proofs import states_of
from arena.errors import InputError, unknown
from arena.games import Game, IllegalMoveError, State, load_game, parse_moves, replay
from arena.games.arrays import array_like, first_array
from arena.games.faults import blaming_rules
from arena.model import Record
from arena.model.grade import cost_of, mistakes_in, name_moves
from arena.process.machine import usable_cores
from arena.rules.accepting import accept
from arena.solver import solvable
from arena.store.reader import RunReader
from arena.terminal import Meter
from arena.text import printable

if TYPE_CHECKING:
    import pandas as pd

    from arena.solver.solving import Solver

_Arrays = dict[str, Any]


def solve(
    positions: str | Iterable[str | Sequence[str] | State], game: str = "connect4", *, weak: bool = False
) -> "pd.DataFrame":
    """Solve positions, and return a DataFrame with a row for each.

    The columns are `position`, its `score` as `arena solve` gives it, and the score of each move.

    A position is its moves, as text or a list, or a state. A move that is not legal has no score. With
    `weak`, scores are only 1, 0 or -1.
    """
    import pandas as pd

    from arena.solver.batch import solve_each

    rules, texts, states = solvable(accept(game), "no scores"), [], []
    for number, each in enumerate([positions] if isinstance(positions, str) else positions, 1):
        if isinstance(each, State) and each.game.spec != rules.spec:
            raise InputError(f"position {number} is of {each.game.spec}. Give that as the game.")
        moves = each.moves if isinstance(each, State) else each
        texts.append(" ".join(map(str, moves)) if isinstance(moves, list | tuple) else str(moves))
        try:
            states.append(replay(rules, parse_moves(rules, texts[-1])))
        except IllegalMoveError as error:
            raise InputError(f"position {number}: {error}") from None
        if states[-1].scores:
            raise InputError(f"position {number}: the game is over after these moves")

    def scores(solver: "Solver", state: State) -> dict[str, int]:
        by_move = {move: solver.move_score(state, move, weak=weak) for move in state.legal_moves()}
        return {"score": max(by_move.values()), **by_move}

    rows = solve_each(rules, states, scores, usable_cores())
    frame = pd.DataFrame(list(rows), columns=["score", *rules.actions]).astype("Int64")
    frame.insert(0, "position", pd.Series(texts, dtype="string"))
    return frame


def write_npz(folder: Path, out: BinaryIO, *, with_values: bool) -> int:
    """Write the run's positions to `out` as NumPy arrays, with a row for each move that an engine chose.

    `with_values` adds the solver's value of every legal move. Forfeited games are left out, and their number
    is returned.
    """
    with RunReader(folder, thorough=True) as run, ExitStack() as stack, blaming_rules():
        game = load_game(run.tournament.conditions.game)
        forfeited = 0

        def played_out() -> Iterator[Record]:
            nonlocal forfeited
            for record in run.games(evals=False):
                if record.culprit:
                    forfeited += 1
                else:
                    yield record

        games = (_positions(run, game, record) for record in played_out())
        kinds = _arrays(game, [], [])
        if with_values:
            from arena.solver.batch import solve_each

            rules = solvable(game, "--solve needs perfect play")
            parts = solve_each(rules, games, _with_values, usable_cores())
            kinds["values"] = np.zeros((0, len(game.actions)), np.float32)
        else:
            parts = (arrays for _, arrays in games)
        files, rows = {name: stack.enter_context(TemporaryFile()) for name in kinds}, 0
        meter = Meter(sum(not outcome.culprit for outcome in run.outcomes()), "games")
        with meter.shown():
            for arrays in parts:
                rows += len(arrays["played"])
                meter.advance(1)
                for name, file in files.items():
                    file.write(arrays[name].tobytes())
        archive = stack.enter_context(zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1))
        for name, file in files.items():
            header = np.lib.format.header_data_from_array_1_0(kinds[name]) | {
                "shape": (rows, *kinds[name].shape[1:])
            }
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array_header_1_0(entry, header)
                file.seek(0)
                shutil.copyfileobj(file, entry)
    return forfeited


def _positions(run: RunReader, game: Game, record: Record) -> tuple[list[State], _Arrays]:
    """Return the positions of a game in which an engine chose the move, and the arrays that describe them."""
    try:
        states = states_of(game, record)
    except IllegalMoveError as error:
        raise run.invalid_game(record.job.id, error) from None
    states = states[len(record.job.opening) : -1]
    return states, _arrays(game, states, [record] * len(states))


def _arrays(game: Game, states: Sequence[State], records: Sequence[Record]) -> _Arrays:
    """Return the arrays of the file for these positions. `records` has the game that each comes from."""
    pairs, actions, first = list(zip(states, records, strict=True)), game.actions, first_array(game)
    results = [
        0 if 0 not in record.scores else 1 if record.scores[state.to_move - 1] else -1
        for state, record in pairs
    ]
    return {
        "boards": np.array([array_like(first, state) for state in states], first.dtype).reshape(
            -1, *first.shape
        ),
        "played": np.array(
            [actions.index(record.moves[len(state.moves)]) for state, record in pairs],
            np.int16 if len(actions) <= 2**15 else np.int32,
        ),
        "result": np.array(results, np.int8),
        "game": np.array([record.job.id for record in records], np.int64),
    }


def _with_values(solver: "Solver", game: tuple[list[State], _Arrays]) -> _Arrays:
    """Return a game's arrays with `values` added: the value of every move, or NaN where it is not legal."""
    from arena.solver.batch import move_values

    states, arrays = game
    # From the end, so that the table knows what follows each position.
    solved = [move_values(solver, state) for state in reversed(states)][::-1]
    values = [[each.get(move, np.nan) for move in solver.game.actions] for each in solved]
    return arrays | {"values": np.array(values, np.float32)}


def mistakes_of(folder: Path, name: str) -> Iterator[str]:
    """Yield, as lines of a suite file, each position in which the engine `name` gave away a win or a draw."""
    with RunReader(folder, thorough=True) as run:
        names, seen = [engine.name for engine in run.tournament.engines], set()
        solvable(load_game(run.tournament.conditions.game), "a suite needs perfect play")
        if name not in names:
            raise InputError(unknown("engine", name, names))
        for record in run.games(evals=False):
            for mistake in mistakes_in(record, run.grades(record.job.id)):
                if not mistake.grade.is_exact:
                    continue
                moves = " ".join(record.moves[: mistake.ply - 1])
                if names[record.job.players[mistake.seat - 1]] == name and moves not in seen:
                    seen.add(moves)
                    yield printable(
                        f"{moves} {mistake.grade.before:+}  # game {record.job.id}: "
                        f"{name_moves([mistake.move])} {cost_of(mistake.grade)}"
                    )
