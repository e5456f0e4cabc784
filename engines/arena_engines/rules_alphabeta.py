"""Iterative deepening over compiled rules: has the kernel value the moves one by one."""

from arena.sdk import Game, State, Turn
from arena_engines import RULE_KERNELS
from arena_engines.compiled_rules import CompiledRules
from arena_engines.heuristics import heuristic_for
from arena_engines.machine_code import entry_point, zeroed
from arena_engines.rule_layouts import WIN, AlphaBeta

_NODES_PER_SLICE = 1000
_DECIDED = WIN // 2
_MAX_DEPTH = 100


class RulesAlphaBeta:
    def __init__(self, game: Game) -> None:
        self.search = search = zeroed(AlphaBeta)
        self.rules = CompiledRules(search.rules, game)
        self._set_root = entry_point(RULE_KERNELS["alphabeta"], "set_root", search)
        self._advance = entry_point(RULE_KERNELS["alphabeta"], "advance", search)

    def forget(self) -> None:
        """Nothing in the table matches from now on."""
        self.search.salt += 0x9E3779B97F5 << 19

    def set_root(self, state: State) -> None:
        self.rules.set_moves(state)
        self._set_root()

    def choose(self, state: State, turn: Turn) -> str:
        if wins := heuristic_for(state.game).winning_turn(state):
            turn.report(depth=1, nodes=1, mate=len(wins), pv=wins)
            return wins[0]
        self.forget()
        self.set_root(state)
        (moves, promising), score, finished = self.rules.root_moves(state, turn), 0, 0
        for depth in range(1, min(_MAX_DEPTH if turn.depth is None else max(turn.depth, 1), _MAX_DEPTH) + 1):
            values = self._values(moves, promising, depth, turn)
            best = max(values, key=values.__getitem__, default=moves[0])
            if len(values) < len(moves) and values.get(best, 0) < -_DECIDED:
                # The moves tried at this depth lose, but one of the rest may not.
                moves.sort(key=values.__contains__)
                break
            promising += moves.index(best) >= promising
            moves.sort(key=lambda move: move != best)
            score = values.get(best, score)
            if len(values) < len(moves):
                break
            finished = depth
            if abs(score) > _DECIDED or not self.search.guessed or len(moves) == 1:
                break
        plies = max(WIN - abs(score) - len(state.moves), 1)
        mate = None if abs(score) < _DECIDED else plies if score > 0 else -plies
        move = self.rules.actions[moves[0]]
        turn.report(depth=finished, nodes=self.search.nodes, score=score, mate=mate, pv=[move])
        return move

    def _values(self, moves: list[int], promising: int, depth: int, turn: Turn) -> dict[int, int]:
        """Of as many as the limit allows. Only the best is exact."""
        search, root, values, best = self.search, self.search.frames[0], {}, -WIN
        search.guessed = 0
        for index, move in enumerate(moves):
            # One iteration is full width, so that a double threat is found whichever move makes it.
            is_long_shot = index >= promising and best > -_DECIDED and depth != 2
            if is_long_shot and depth == 1:
                values[move], search.guessed = -WIN, 1
                continue
            root.moves[0], root.count, root.promising, root.tried, root.reduced = move, 1, 1, 0, is_long_shot
            root.depth, root.alpha, root.beta, root.best = depth, best, WIN, -WIN
            while True:
                # The first ply takes microseconds, and without it a short clock would overlook a threat.
                if (depth > 1 and turn.should_stop()) or (
                    turn.nodes is not None and search.nodes >= turn.nodes
                ):
                    return values
                search.pause_at = min(search.nodes + _NODES_PER_SLICE, turn.nodes or 1 << 62)
                if self._advance():
                    break
            values[move] = root.best
            best = max(best, root.best)
        return values
