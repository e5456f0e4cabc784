"""The translation of a game and its moves into the memory of the kernels that work on compiled rules."""

from arena.games import Game, GridGame, RoundFour, State
from arena_engines import rule_layouts
from arena_engines.rule_layouts import DROP, MOST_PLIES, PASS, TURN, UNFINISHED, Rules

_KINDS = {name: getattr(rule_layouts, name.upper()) for name in ("pop", "anvil", "wall", "double", "bomb")}


class CompiledRules:
    """Fills in and updates the `Rules` structure, from which a kernel learns the game and the position."""

    def __init__(self, rules: Rules, game: Game) -> None:
        """Describe `game` in `rules`, which must be all zeros."""
        self._rules, self.actions = rules, game.actions
        self.numbers = {move: number for number, move in enumerate(self.actions)}
        """The kernel's number for each move, which is the move's index in `actions`."""
        rules.game, rules.seats = getattr(rule_layouts, game.name.upper()), game.seats
        rules.max_moves, rules.target = getattr(game, "max_moves", MOST_PLIES), getattr(game, "target", 0)
        rules.start.result = UNFINISHED
        if isinstance(game, RoundFour):
            self._set_rings(game)
        elif isinstance(game, GridGame):
            self._set_grid(game)

    def set_moves(self, state: State) -> None:
        """Write down the moves that led to `state`, for the kernel to replay."""
        self._rules.plies = len(state.moves)
        self._rules.played[: len(state.moves)] = [self.numbers[move] for move in state.moves]

    def _set_grid(self, game: GridGame) -> None:
        rules = self._rules
        rules.width, rules.height, rules.area = game.width, game.height, game.width * game.height
        rules.cells, rules.bottom = game.all_cells, game.bottom_row
        centre_first = sorted(
            game.columns, key=lambda letter: abs(2 * game.columns.index(letter) + 1 - game.width)
        )
        for number, move in enumerate(self.actions):
            word, _, letter = move.rpartition(":")
            kind = PASS if move in game.words else _KINDS.get(word, DROP)
            rules.kinds[number] = kind
            rules.targets[number] = 0 if kind == PASS else game.drops[letter][1]
            rules.numbers[kind][0 if kind == PASS else centre_first.index(letter)] = number
        rules.start.held[:2] = [sum(1 << _KINDS[power] for power in getattr(game, "powers", ()))] * 2

    def _set_rings(self, game: RoundFour) -> None:
        rules = self._rules
        rules.width, rules.bottom, rules.holes = (
            len(game.spokes),
            game.first_ring_spokes,
            (1 << game.size) - 1,
        )
        rules.offsets[:] = game.offsets
        rules.cells = sum(game.first_ring_spokes << offset for offset in game.offsets)
        rules.start.held[:], rules.start.empty_pits = [game.chips] * 4, game.pits
        for move, hole in game.holes.items():
            rules.targets[self.numbers[move]] = hole
            rules.numbers[DROP][hole.bit_length() - 1] = self.numbers[move]
        for holes in game.bits:
            for place, hole in enumerate(holes):
                rules.behind[hole.bit_length() - 1] = holes[place - 1]
        for move, ring in game.turns.items():
            *masks, size = game.turn_masks[ring]
            rules.turn_masks[ring][:] = [*(mask & rules.holes for mask in masks), size]
            rules.kinds[self.numbers[move]], rules.targets[self.numbers[move]] = TURN, ring
            rules.numbers[TURN][ring] = self.numbers[move]
