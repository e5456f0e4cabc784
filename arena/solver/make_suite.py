"""Make the bundled suite: `python -m arena.solver.make_suite > arena/solver/suite.txt`.

Its positions come from games in which the solver plays soundly four times in five. In each, at most half of
the moves keep the value, and neither side can win at once, so that looking one move ahead is not enough.
"""

from random import Random

from arena.games import Connect4, load_game
from arena.solver import book
from arena.solver.batch import move_values
from arena.solver.searcher import new_table
from arena.solver.solving import Solver

EACH_STAGE = 200
_STAGE_PLIES = 14


def main() -> None:
    """Print `EACH_STAGE` positions from each third of the game, with the value of every move."""
    game, rng = load_game(book.GAME), Random(1)
    assert isinstance(game, Connect4)
    solver, stages = Solver(game, new_table(256)), [dict[object, str]() for _ in range(3)]
    while any(len(stage) < EACH_STAGE for stage in stages):
        state, taken = game.start(), set()
        while not state.scores:
            ply, moves = len(state.moves), state.legal_moves()
            if ply < book.PLIES:
                state.play(rng.choice(moves))
                continue
            values, stage = move_values(solver, state), ply // _STAGE_PLIES
            best = max(values.values())
            held = [move for move in moves if values[move] == best]
            safe = [move for move in moves if not state.after(move).winning_moves()]
            is_critical = 2 * len(held) <= len(safe) and not state.winning_moves()
            if is_critical and stage not in taken and len(stages[stage]) < EACH_STAGE and rng.random() < 0.4:
                taken.add(stage)
                scores = " ".join(f"{move}={value}" for move, value in values.items())
                stages[stage][state.symmetric_key()] = f"{''.join(state.moves)} {best} {scores}"
            state.play(
                rng.choice(
                    [each for each in held if each in safe] or held if rng.random() < 0.8 else safe or moves
                )
            )
    print("\n".join(line for stage in stages for line in stage.values()))


if __name__ == "__main__":
    main()
