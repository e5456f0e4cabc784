"""The UCI protocol as Fairy-Stockfish speaks it. The game is described to the engine in a variants file."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import structs

from arena.files import cached_text
from arena.games import Connect4, Game, State
from arena.model import Engine, Limit
from arena.model.problem import Advice
from arena.process.channel import Channel
from arena.protocols.base import LINE_START, Code, Protocol, Question, RefusalError, plain_board
from arena.protocols.options import declared_options, option_commands
from arena.protocols.search_output import best_move, evaluation
from arena.protocols.ugi import fixed_go
from arena.text import printable

_VARIANT = "arenafour"
_OUR_OPTIONS = ("variantpath", "uci_variant")
_WIDEST, _HIGHEST = 12, 10
_DROP = re.compile(r"[Pp]@([a-z])[0-9]+")


def variants_file(game: Game) -> str:
    """Write a variants file that defines `game` to the cache, and return its path.

    `Uci` must be able to play it.
    """
    assert isinstance(game, Connect4)
    cells = game.width * game.height
    rows = "/".join([str(game.width)] * game.height)
    rules = {
        "maxFile": game.width,
        "maxRank": game.height,
        "connectN": game.connect,
        "immobile": "p",
        "startFen": f"{rows}[{'P' * (cells - cells // 2)}{'p' * (cells // 2)}] w - - 0 1",
        "pieceDrops": "true",
        # Gravity has one name in old builds and another in new ones. Each ignores the other's.
        "dropOnTop": "true",
        "enclosingDrop": "top",
        "doubleStep": "false",
        "castling": "false",
        "immobilityIllegal": "false",
        "stalemateValue": "draw",
        "nMoveRule": 0,
    }
    text = f"[{_VARIANT}]\n" + "".join(f"{key} = {value}\n" for key, value in rules.items())
    return cached_text("variants.ini", text)


class Uci(Protocol):
    title = "UCI"
    answers = "Answer `uci` with `uciok`, `isready` with `readyok`, and `go` as in `bestmove P@d1`."
    farewell = b"quit\n"
    setting_keys = ("sync",)

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        super().__init__(engine, game, channel)
        self._seat = 0
        self._limits: Sequence[Limit] = ()

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        board = plain_board(game)
        if board is None or board.width > _WIDEST or board.height > _HIGHEST:
            raise cls.cannot_play(game, f"connect4 with no swap, on boards up to {_WIDEST}x{_HIGHEST}")

    @classmethod
    def files_to_read(cls, game: Game) -> tuple[str, ...]:
        return (variants_file(game),)

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return code.has(b"uciok")

    @classmethod
    def question(cls) -> Question:
        return Question("uci\n", LINE_START + rb"uciok\s", 1, conclusive=True)

    def set_options(self, options: Mapping[str, str]) -> None:
        self.channel.send(option_commands(self.declared, options).encode())

    def handshake(self) -> None:
        declared = self.declared = declared_options(self.channel.ask(b"uci\n", b"uciok"))
        if not all(name in declared for name in _OUR_OPTIONS):
            raise RefusalError(
                "speaks UCI, but lacks the options VariantPath and UCI_Variant, by which Fairy-Stockfish is "
                "taught Connect Four."
            )
        if any(name.casefold() in _OUR_OPTIONS for name in self.engine.options):
            raise RefusalError("cannot have its own variant.", Advice("Choose the game with --game."))
        lines = declared["variantpath"].command(variants_file(self.game))
        lines += declared["uci_variant"].command(_VARIANT)
        lines += option_commands(declared, self.engine.options)
        self.channel.ask(os.fsencode(f"{lines}isready\n"), b"readyok")
        self._require_our_game()

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        self._seat, self._limits = seat, limits
        self.channel.ask(b"ucinewgame\nisready\n", b"readyok")

    def move(self, state: State, banks: Sequence[float]) -> str:
        position = _position(state.moves)
        if self.engine.settings.get("sync") == "true":
            self.channel.ask(f"{position}isready\n".encode(), b"readyok")
            position = ""
        output = self.output = self.channel.ask((position + self._go(banks)).encode(), b"bestmove")
        if found := evaluation(output):
            # UCI counts a mate in the winner's moves.
            plies = found.mate and (2 * found.mate - 1 if found.mate > 0 else 2 * found.mate)
            self.remarks = structs.replace(found, mate=plies and max(-999, min(plies, 999))), ""
        move = best_move(output)
        drop = _DROP.fullmatch(move)
        return drop[1] if drop and int(move[3:6]) == state.moves.count(drop[1]) + 1 else move

    def _require_our_game(self) -> None:
        """Count the engine's first moves, and raise `RefusalError` if they are not those of our game.

        An engine that cannot load a variant goes on playing chess, and reports no error.
        """
        counted = self.channel.ask(b"position startpos\ngo perft 1\n", b"Nodes").split()[-1]
        expected = len(self.game.start().legal_moves())
        if counted != b"%d" % expected:
            shown = printable(counted.decode(errors="replace"), 20)
            raise RefusalError(
                f"is not playing {self.game.spec}: it counts {shown} first moves, not {expected}. "
                "Boards past 8x8 need a build for large boards."
            )

    def _go(self, banks: Sequence[float]) -> str:
        if fixed := fixed_go(self._limits[self._seat - 1]):
            return fixed
        white, black = (index if self._limits[index].bank else self._seat - 1 for index in (0, 1))
        return (
            f"go wtime {int(banks[white]) or 1} btime {int(banks[black]) or 1} "
            f"winc {self._limits[white].increment} binc {self._limits[black].increment}\n"
        )


def _position(moves: Sequence[str]) -> str:
    heights: Counter[str] = Counter()
    drops = ""
    for column in moves:
        heights[column] += 1
        drops += f" P@{column}{heights[column]}"
    return f"position startpos moves{drops}\n" if drops else "position startpos\n"
