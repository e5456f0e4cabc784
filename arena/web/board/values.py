"""What the solver tells the board: the value of each move, and the line that refutes a mistake."""

from contextlib import suppress
from threading import Event

from arena.games import GridGame, State, replay
from arena.model.grade import cost_in_words
from arena.rules.drawing import label_of
from arena.solver import search_modules
from arena.solver.compiling import precompile
from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
from arena.solver.solving import Solver, centre_first
from arena.web.board.worker import Worker

_SECONDS = 10
_TABLE_MEGABYTES = 256


class Judge:
    """A judge answers with what it has proven when its time is up, or when `unwanted` is set.

    Only `worker` may call its methods.
    """

    def __init__(self, game: GridGame) -> None:
        precompile(search_modules(game))
        self.worker, self._solver = Worker(), Solver(game, new_table(_TABLE_MEGABYTES))

    def values(self, state: State, unwanted: Event, *, weak: bool) -> dict[str, tuple[str, int | None]]:
        """Return each move's value, and unless `weak`, in how many moves a win or a loss ends the game."""
        self._begin(unwanted)
        values = {}
        with suppress(StoppedError):
            for move in centre_first(state):
                score = self._solver.move_score(state, move, weak=weak)
                plies = abs(self._solver.plies_to_end(state, score)) if score and not weak else None
                values[move] = "win" if score > 0 else "loss" if score else "draw", plies
        return values

    def mistake(self, state: State, unwanted: Event) -> str:
        """Return a sentence on the last move if it is proven to be a mistake, and otherwise ""."""
        if not state.moves:
            return ""
        self._begin(unwanted)
        earlier, move = replay(state.game, state.moves[:-1]), state.moves[-1]
        try:
            before, after, held = self._solver.judge(earlier, move)
        except StoppedError:
            return ""
        if before == after:
            return ""
        return f"Move {len(state.moves)}, {label_of(earlier, move)}, {cost_in_words(before, after, held)}."

    def best_line(self, state: State, unwanted: Event) -> dict[str, object]:
        """Return perfect play by both sides, as moves with labels, and whether it reaches the game's end."""
        self._begin(unwanted)
        state, line = state.copy(), []
        with suppress(StoppedError):
            while not state.scores:
                *_, best = self._solver.choices(state, centre_first(state))
                line.append((best.move, label_of(state, best.move)))
                state.play(best.move)
        return {"line": line, "whole": bool(state.scores)}

    def _begin(self, unwanted: Event) -> None:
        is_late = after_cpu_seconds(_SECONDS)
        self._solver.searcher.allow(lambda: unwanted.is_set() or is_late())
