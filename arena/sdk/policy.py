"""An engine that plays an ONNX model: the legal move that its policy rates highest, or else by a search.

Usage: `python -m arena.sdk.policy FILE [--kernel OBJECT_FILE | --rank GAME]`. It searches if it has the
search's compiled kernel. With `--rank` it is no engine, and answers each line of JSON with one, as
`Ranker.answer` says.
"""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from arena.errors import InputError
from arena.sdk import Choice, Game, State, Turn, load_game, serve
from arena.sdk.layouts import AUTO, AXES, KEYS, ROWS
from arena.sdk.network.faults import refuse
from arena.sdk.network.model import Network
from arena.sdk.network.options import CHOICES, CONSTANTS, OUTPUT, SEARCH, reading_in
from arena.sdk.network.positions import Positions

if TYPE_CHECKING:
    from arena.sdk.network.search import Search


class _Player:
    def __init__(self, path: str, kernel: str) -> None:
        self._network, self._kernel = Network(path), kernel
        self._search: Search | None = None
        self._prepared: object = None

    def load(self, options: Mapping[str, Any]) -> None:
        self._spelling = [options[key].lower() for key in KEYS]
        self._reading = reading_in(options) if self._kernel and options[SEARCH] else None

    def new_game(self, game: Game) -> None:
        """Settle the layout, and run the model once so that its slow first call is off the clock."""
        self._layout = self._network.input_for(game).layout(*self._spelling)
        self._favourite(game.start())
        if self._reading is None:
            self._search = self._prepared = None
        elif self._prepared != (asked := (game.spec, self._layout, self._reading)):
            from arena.sdk.network.search import Search

            self._search = Search(self._network, self._layout, game, self._reading, self._kernel)
            self._prepared = asked
        if self._search:
            # A collection of the search's many states could overrun the clock, so it is done between games.
            gc.disable()
            gc.collect()

    def choose(self, state: State, turn: Turn) -> str:
        has_budget = turn.seconds is not None or turn.infinite or (turn.nodes or 0) > 1
        return self._search.choose(state, turn) if self._search and has_budget else self._favourite(state)

    def _favourite(self, state: State) -> str:
        ratings, fault = self._network.ratings(Positions([state]), self._layout)
        refuse(fault)
        by_move = dict(zip(state.game.actions, ratings[0].tolist(), strict=True))
        return max(state.legal_moves(), key=by_move.__getitem__)


def main(model: str, flag: str = "", value: str = "", *_: str) -> None:
    if flag == "--rank":
        from arena.sdk.network.ranker import Ranker

        ranker = Ranker(model, load_game(value))
        for line in sys.stdin:
            print(json.dumps(ranker.answer(json.loads(line))), flush=True)
        return
    layout = {"planes": AUTO, "rows": Choice(AUTO, *ROWS), "axes": Choice(AUTO, *AXES)}
    reading = {key: Choice(AUTO, *words) for key, words in CHOICES.items()}
    try:
        player = _Player(model, value if flag == "--kernel" else "")
        serve(
            player.choose,
            options={**layout, SEARCH: False, **reading, OUTPUT: AUTO, **CONSTANTS},
            load=player.load,
            new_game=player.new_game,
        )
    except InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
