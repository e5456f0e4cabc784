"""The engine's side of the UGI protocol: `serve` answers the arena's commands on a bot's behalf."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, signature
from math import ceil
from typing import Any

from arena.errors import ArenaError, unknown
from arena.games import Game, State, load_game
from arena.games.files import file_and_options
from arena.games.specs import load_game_or_file
from arena.sdk.channel import Pipes
from arena.sdk.options import LARGEST, Spin, declaration, option_for
from arena.sdk.turn import Turn, UnavailableError
from arena.text import printable, quoted

QUERIES = ("p1turn", "gameover", "result")
_NO_MOVE = "bestmove 0000"
_LONGEST_RETRY = 86_400


class Position:
    """The position that UGI's `position` commands have set up.

    When a command continues the one before it, only the new moves are played.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.state: State | None = game.start()
        """The current position, or None if the last `position` command was not valid."""
        self._origin = ["startpos"]

    def set(self, words: list[str]) -> None:
        """Set the position from the words that follow `position`.

        Raises `ValueError` if they are not valid.
        """
        split = words.index("moves") if "moves" in words else len(words)
        origin, moves = words[:split], words[split + 1 :]
        state, self.state = self.state, None
        if state is None or origin != self._origin or moves[: len(state.moves)] != state.moves:
            state = self._start(origin)
        for move in moves[len(state.moves) :]:
            state.play(move)
        self.state, self._origin = state, origin

    def _start(self, origin: list[str]) -> State:
        if origin in (["startpos"], ["fen", "startpos"]):
            return self.game.start()
        if origin[:1] == ["fen"]:
            return self.game.from_fen(" ".join(origin[1:]))
        raise ValueError("a position starts with startpos or fen")

    def answer(self, query: str) -> str:
        """Return the answer to one of UGI's `QUERIES` about this position, such as `true` or `p1win`."""
        state = self.state
        scores = state.scores if state else None
        if query == "p1turn":
            return str(state is not None and state.to_move == 1).lower()
        if query == "gameover":
            return str(scores is not None).lower()
        if scores is None:
            return "none"
        return f"p{scores.index(1) + 1}win" if 1 in scores else "draw"


def serve(
    choose: Callable[..., str],
    *,
    name: str = "",
    author: str = "unknown",
    options: Mapping[str, object] | None = None,
    games: Iterable[str] | None = None,
    new_game: Callable[[Game], object] | None = None,
    load: Callable[[Mapping[str, Any]], object] | None = None,
    service: bool = False,
) -> None:
    """Run a bot as a UGI engine on standard input and output, and return when it is told to quit.

    `choose(state)` or `choose(state, turn)` is called for each of the bot's moves, and returns one of
    `state.legal_moves()`. The `State` is a copy, which it may change. The `Turn` has the limits and options.

    - `name` and `author` are what the engine says of itself. The name defaults to that of the script.
    - `options` maps the name of each of the bot's options to a `Spin`, `Real` or `Choice`, or to a plain
      default that is a bool, int, float or str. Their values are in `turn.options`.
    - `games` lists the specs of the games that the bot can play. By default it plays any. A name such as
      `nim.py` stands for any version of the game that is called `nim`, or whose file has that name.
    - `load(options)` is for slow work, such as reading weights. It is called before the first game, and again
      after any option but `Seed` has changed.
    - `new_game(game)` is called before each game, after any call of `load`.
    - `service` says that the bot waits on a paid service. The arena then keeps what `turn.paid_for` gets.

    The arena does not time `load` or `new_game` as a move. Before `new_game`, the `random` module is seeded
    for the game, and so is NumPy if it has been imported. Whatever the bot prints goes to standard error.

    Raises `ValueError` for an option called `Game`, `Seed` or `TableTalk`, which every bot has already.
    """
    name = name or os.path.splitext(os.path.basename(sys.argv[0]))[0]
    identity = [f"id name {printable(name)}", f"id author {printable(author)}"]
    identity += ["option name Service type check default true"] if service else []
    _Server(choose, identity, options or {}, games, new_game, load).run()


class _Server:
    def __init__(
        self,
        choose: Callable[..., str],
        identity: list[str],
        options: Mapping[str, object],
        games: Iterable[str] | None,
        new_game: Callable[[Game], object] | None,
        load: Callable[[Mapping[str, Any]], object] | None,
    ) -> None:
        if taken := [name for name in options if name.lower() in ("game", "seed", "tabletalk")]:
            raise ValueError(f"the option {taken[0]!r} is declared for every bot; choose another name")
        self.choose: Callable[..., object] = choose if _takes_turn(choose) else lambda state, _: choose(state)
        self.identity, self.new_game, self.load = identity, new_game, load
        self.specs = [
            spec if file_and_options(spec) or "@" in spec else load_game(spec).spec
            for spec in ([games] if isinstance(games, str) else games or ())
        ]
        declared = {"Game": "connect4", "Seed": Spin(0, 0, LARGEST), "TableTalk": True, **options}
        self.options = {name: option_for(name, given) for name, given in declared.items()}
        self.values: dict[str, Any] = {name: option.default for name, option in self.options.items()}
        self.position = Position(load_game(self.values["Game"]))
        self.rng = random.Random()
        self.reset_due = True
        self.loaded: dict[str, Any] | None = None
        """The options that `load` was last called with, with `Seed` set to 0 so that a new
        seed is no change.
        """
        self.heard: list[tuple[int, str]] = []
        self.paid: list[str] = []
        self.parent = os.getppid()
        self.channel = Pipes()
        self.handlers: dict[str, Callable[[list[str]], None]] = {
            "ugi": self._introduce,
            "isready": self._confirm_ready,
            "setoption": self._set_option,
            "uginewgame": self._forget_game,
            "position": self._set_position,
            "said": self._hear,
            "paid": lambda words: self.paid.append("".join(words)),
            "query": self._query,
            "go": self._go,
        }

    def run(self) -> None:
        if os.isatty(self.channel.input):
            print("This is a UGI engine: type `ugi` or `quit`, or enter it in `arena run`.", file=sys.stderr)
        while (words := self.channel.receive()) and words[0] != "quit":
            if handler := self.handlers.get(words[0]):
                handler(words[1:])

    def _introduce(self, _: list[str]) -> None:
        declarations = [declaration(name, option) for name, option in self.options.items()]
        # The first line break ends anything that the bot printed before it called `serve`.
        self.channel.send("\n".join(["", *self.identity, *declarations, "ugiok"]))

    def _confirm_ready(self, _: list[str]) -> None:
        self._reset_if_due()
        self.channel.send("readyok")

    def _set_option(self, words: list[str]) -> None:
        split = words.index("value") if "value" in words else len(words)
        given, text = " ".join(words[1:split]), " ".join(words[split + 1 :])
        name = next((name for name in self.options if name.lower() == given.lower()), None)
        if name is None:
            self._complain(unknown("option", given, self.options))
        elif name == "Game":
            self._set_game(text)
        else:
            try:
                self.values[name] = self.options[name].read(text)
            except ValueError:
                self._complain(f"{name} must be {self.options[name].valid}, not {quoted(text)}")
            self.reset_due |= name == "Seed"

    def _set_game(self, spec: str) -> None:
        try:
            game = load_game_or_file(spec)
        except ArenaError as error:
            self._complain(str(error))
            return
        if not self._plays(game):
            self._complain(f"this bot plays only {' and '.join(self.specs)}, not {game.spec}")
            return
        self.values["Game"] = game.spec
        if game.file:
            from arena.games.watch import report_stuck_calls

            report_stuck_calls()
        self._forget_game([])

    def _plays(self, game: Game) -> bool:
        files = (game.file.name, f"{game.name}.py") if game.file else ()
        return not self.specs or any(name in self.specs for name in (game.spec, *files))

    def _forget_game(self, _: list[str]) -> None:
        self.position = Position(load_game(self.values["Game"]))
        self.reset_due = True
        self.heard.clear()

    def _reset_if_due(self) -> None:
        """Call `load` if the options have changed, and reseed and call `new_game` if a game is about to
        start.

        This is put off until `isready` or `go`, because the options may arrive in any order.
        """
        if self.load and (options := {**self.values, "Seed": 0}) != self.loaded:
            self.loaded = options
            self.load(dict(self.values))
            self.reset_due = True
        if not self.reset_due:
            return
        self.reset_due = False
        self.rng.seed(self.values["Seed"])
        random.seed(self.rng.getrandbits(64))
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(self.values["Seed"])
        if self.new_game and self._plays(self.position.game):
            self.new_game(self.position.game)

    def _set_position(self, words: list[str]) -> None:
        try:
            self.position.set(words)
        except ValueError as error:
            self._complain(str(error))

    def _hear(self, words: list[str]) -> None:
        if words and len(words[0]) == 1 and words[0].isdecimal():
            self.heard.append((int(words[0]), " ".join(words[1:])))

    def _query(self, words: list[str]) -> None:
        query = " ".join(words)
        if query in QUERIES:
            self.channel.send(f"response {self.position.answer(query)}")
        else:
            self._complain(unknown("query", query, QUERIES))

    def _go(self, words: list[str]) -> None:
        state = self.position.state
        if state is None or state.scores:
            self._complain("there is no move to make in this position")
            self.channel.send(_NO_MOVE)
            return
        heard, self.heard, paid, self.paid = self.heard, [], self.paid, []
        turn = Turn(
            words, state.to_move, self.rng, self.values, self.channel.send, self._poll_for_stop, heard, paid
        )
        self._reset_if_due()
        try:
            answer = _token(self.choose(state.copy(), turn), state)
        except UnavailableError as error:
            seconds = ceil(min(error.retry_seconds, _LONGEST_RETRY)) if error.retry_seconds > 0 else 0
            if error.tokens > 0:
                self.channel.send(f"info wasted {int(error.tokens)}")
            self.channel.send(f"info unavailable retry {seconds} {printable(str(error), 1000)}\n{_NO_MOVE}")
            return
        except (Exception, SystemExit) as error:
            if state.game.version:
                from arena.games.watch import report_failure

                report_failure(error)
            raise
        while turn.infinite and not self._poll_for_stop(True):
            self.channel.wait()
        self.channel.send(f"bestmove {answer}")

    def _poll_for_stop(self, infinite: bool) -> bool:
        """Read any input that has come during a search, and return whether the search must stop.

        `isready` is answered at once. A `stop` stays in the queue, where it is ignored once the search is
        over.
        """
        self.channel.poll()
        pending = self.channel.pending
        while pending and pending[0][0] not in ("stop", "quit"):
            if pending[0][0] == "isready":
                self.channel.send("readyok")
            elif pending[0][0] in self.handlers and not infinite:
                # Commands piped in ahead of time wait their turn, and so does any `stop` after them.
                return False
            pending.popleft()
        return bool(pending) or (self.channel.ended and (infinite or os.getppid() != self.parent))

    def _complain(self, reason: str) -> None:
        self.channel.send(f"info string error {printable(reason)}")


def _takes_turn(choose: Callable[..., str]) -> bool:
    return any(
        parameter.name == "turn" or parameter.default is Parameter.empty
        for parameter in list(signature(choose).parameters.values())[1:2]
        if parameter.kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    )


def _token(move: object, state: State) -> str:
    """Return a bot's answer as the one word that follows `bestmove`.

    An illegal answer is reported on standard error and still returned, for the referee to judge.
    """
    legal = state.legal_moves()
    if isinstance(move, str) and move in legal:
        return move
    print(f"The bot returned {printable(repr(move), 80)}, which is not one of {legal}.", file=sys.stderr)
    return printable(str(move), 80).replace(" ", "_") or "''"
