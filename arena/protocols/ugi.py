"""The Universal Game Interface (UGI), with our additions: Game, Seed, Assist, TableTalk and Service."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import ClassVar

from arena.games import Connect4, Game, State, load_game
from arena.model import Engine, Limit
from arena.model.problem import Advice
from arena.process.channel import Channel
from arena.protocols.base import LINE_START, Code, Protocol, Question, RefusalError
from arena.protocols.options import EngineOption, declared_options, option_commands
from arena.protocols.search_output import best_move, evaluation, last_line, table_talk
from arena.protocols.service import Service
from arena.text import printable

START = "position startpos"
NOTATIONS = ("letters", "digits0", "digits1")
"""The ways in which an engine may write columns."""
_SDK_BOT = re.compile(rb"\barena(?:\.sdk\b| import sdk\b)")
_ERROR = re.compile(rb"^\s*info\s+string\s+error\b[ :]*(.*)", re.MULTILINE)
_READY = frozenset([b"readyok\n"])
_FIRST_COLUMN = {"digits0": 0, "digits1": 1}
_BOTH = [0, 1]
_LARGEST_SEED = (1 << 31) - 1
_MOST_USUAL_ANSWERS = 1000


def fixed_go(limit: Limit) -> str:
    """Return the `go` line for a limit that is the same at every move, or "" for a clock with a bank."""
    if limit.bank:
        return ""
    if limit.movetime:
        return f"go movetime {limit.movetime}\n"
    return (
        f"go depth {limit.depth}\n" if limit.depth else f"go nodes {limit.nodes}\n" if limit.nodes else "go\n"
    )


@lru_cache(maxsize=256)
def _go_lines(seat: int, limits: tuple[Limit, ...]) -> tuple[bytes, bytes, list[int]]:
    """Return how to write `go` for this seat: a fixed line, a template, and the seats that fill it.

    Either the line or the template is empty. The template takes the bank of each of those seats, which are
    counted from 0. Both start with a newline, so that they can follow a position.
    """
    if go := fixed_go(limits[seat - 1]):
        return f"\n{go}".encode(), b"", []
    # A rival with no running clock is shown with the mover's, since every time must be above 0.
    shown = [index if limit.bank else seat - 1 for index, limit in enumerate(limits)]
    times = "".join(f" p{number}time %d" for number in range(1, len(limits) + 1))
    increments = "".join(f" p{number}inc {limits[index].increment}" for number, index in enumerate(shown, 1))
    return b"", f"\ngo{times}{increments}\n".encode(), shown


class Ugi(Protocol):
    title = "UGI"
    answers = (
        "Answer `ugi` with `ugiok`, `isready` with `readyok`, and `go` with `bestmove` and a legal move."
    )
    farewell = b"quit\n"
    setting_keys: ClassVar[tuple[str, ...]] = ("notation", "fen", "sync", "plays")

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        super().__init__(engine, game, channel)
        settings = engine.settings
        self._start = f"position fen {settings['fen']}" if "fen" in settings else START
        self._sync = settings.get("sync") == "true"
        first = _FIRST_COLUMN.get(settings.get("notation", "letters"))
        self._their_columns = (
            {} if first is None else {c: str(n) for n, c in enumerate(ascii_lowercase, first)}
        )
        self._our_columns = {theirs: ours for ours, theirs in self._their_columns.items()}
        self.usual_answers: dict[bytes, tuple[str, bytes]] = {}
        """Each `bestmove` line that the engine has sent, with its move and the bytes that add it to a
        `position` line.

        A line that is found here need not be parsed again.
        """
        self._seed_option: EngineOption | None = None
        self._assist = self._listens = False
        self.plain = False
        """Whether the engine needs only a standard position and `go` for each move, as the fast path sends.
        """
        self._heard = self._assistance = ""
        self.fixed_go = self._go_template = b""
        self._banks_shown: list[int] = []

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return code.has(b"ugiok") or bool(_SDK_BOT.search(code.text) and re.search(rb"\bserve\b", code.text))

    @classmethod
    def question(cls) -> Question | None:
        return Question("ugi\n", LINE_START + rb"ugiok\s", 0, conclusive=True)

    @classmethod
    def other_settings(cls, engine: Engine, game: Game) -> Iterable[dict[str, str]]:
        starts: list[dict[str, str]] = [{}]
        if isinstance(game, Connect4):
            rows = "/".join([str(game.width)] * game.height)
            starts += [{"fen": f"{rows} {side}"} for side in ("1", "r 1")]
        own = engine.settings.get("notation", "letters")
        notations = [{}, *({"notation": name} for name in NOTATIONS if name != own)]
        return [notation | start for start in starts for notation in notations]

    @classmethod
    def hints(cls, engine: Engine, end: str, stderr: str) -> list[str | Advice]:
        notation = "If it has another notation, `arena check` names the setting."
        return [notation] if end == "illegal" else super().hints(engine, end, stderr)

    def set_options(self, options: Mapping[str, str]) -> None:
        self.channel.send(option_commands(self.declared, options).encode())

    def handshake(self) -> None:
        declared = self.declared = declared_options(self.channel.ask(b"ugi\n", b"ugiok"))
        chosen = {name.casefold(): value.casefold() for name, value in self.engine.options.items()}
        if "game" in chosen and "game" in declared:
            raise RefusalError("cannot have its own Game.", Advice("Choose the game with --game."))
        self._assist = "assist" in declared and chosen.get("assist") != "false"
        if "game" in declared:
            lines = declared["game"].command(self.game.spec)
        else:
            lines = ""
            self._require_plays()
        lines += option_commands(declared, self.engine.options)
        if refusal := _ERROR.search(self.channel.ask(f"{lines}isready\n".encode(), b"readyok")):
            reason = printable(refusal[1].decode(errors="replace").strip(), 300)
            raise RefusalError(f"refuses to play {self.game.spec}: {reason}")
        if "seed" in declared and "seed" not in chosen:
            self._seed_option, self.takes_seed = declared["seed"], True
        self._listens = "tabletalk" in declared and chosen.get("tabletalk") != "false"
        # A bot may have a text option of its own with this name.
        if "service" in declared and declared["service"].kind == "check" and self.is_trusted:
            self.service = Service(self.channel, self.engine.conceal)
        self.plain = not (self._assist or self._sync or self._their_columns or self._start != START)

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        self._heard = ""
        self.fixed_go, self._go_template, self._banks_shown = _go_lines(seat, tuple(limits))
        request = b"uginewgame\nisready\n"
        if option := self._seed_option:
            lowest = option.lowest or 0
            highest = max(lowest, _LARGEST_SEED if option.highest is None else option.highest)
            request = option.command(lowest + seed % (highest - lowest + 1)).encode() + request
        self.channel.ask(request, b"readyok", _READY)

    def before_move(self, state: State) -> None:
        if self._assist:
            legal = self._in_their_notation(state.legal_moves())
            self._assistance = f"board {state.board_text()}\nseat {state.to_move}\nlegal {legal}\n"

    def move(self, state: State, banks: Sequence[float]) -> str:
        position, go = self._prepare(state).encode(), (self.fixed_go or self.go_with_clocks(banks))[1:]
        if self.service:
            return self._read_answer(self.service.ask(position, go))
        return self._read_answer(self.channel.ask(position + go, b"bestmove", self.usual_answers))

    def is_settled(self) -> bool:
        """Say whether the engine has made a move before, and none of its output waits in the channel."""
        return bool(self.usual_answers) and not self.channel.has_unread

    def awaited_move(self) -> str:
        """Wait for the answer to a `go` that the fast path has already sent, and return its move."""
        return self._read_answer(self.channel.read_through(b"bestmove"))

    def go_with_clocks(self, banks: Sequence[float]) -> bytes:
        """Return a newline and the `go` line that tells the engine each seat's bank, in milliseconds."""
        if self._banks_shown == _BOTH:  # This is the usual case, and costs half as much this way.
            return self._go_template % (banks[0] // 1 or 1, banks[1] // 1 or 1)
        return self._go_template % tuple([banks[index] // 1 or 1 for index in self._banks_shown])

    def hear(self, seat: int, text: str) -> None:
        if self._listens:
            self._heard += f"said {seat} {text}\n"

    def _require_plays(self) -> None:
        plays = self.engine.settings.get("plays", "any" if self._assist else "connect4")
        if plays != "any" and load_game(plays).spec != self.game.spec:
            raise RefusalError(
                f"declares no Game option, so it is taken to play {plays} only. "
                f"If it does play {self.game.spec}, add the setting plays=any."
            )

    def _prepare(self, state: State) -> str:
        """Return the lines to send before `go`.

        With the setting `sync`, first send the position and await `readyok`.
        """
        lines, self._heard = self._heard + self._start, ""
        lines += f" moves {self._in_their_notation(state.moves)}\n" if state.moves else "\n"
        if self._sync:
            self.channel.ask(f"{lines}isready\n".encode(), b"readyok", _READY)
            lines = ""
        return lines + self._assistance

    def _in_their_notation(self, moves: Sequence[str]) -> str:
        if self._their_columns:
            moves = [_with_column(move, self._their_columns) for move in moves]
        return " ".join(moves)

    def _read_answer(self, output: bytes) -> str:
        self.output = output
        if usual := self.usual_answers.get(output):
            return usual[0]
        move = _with_column(best_move(output), self._our_columns)
        line = last_line(output)
        if line != output:
            self.remarks = evaluation(output), table_talk(output)
        if len(line) < 100 and len(self.usual_answers) < _MOST_USUAL_ANSWERS:
            self.usual_answers[line] = move, f" {move}".encode()
        return move


def _with_column(move: str, columns: dict[str, str]) -> str:
    prefix, colon, column = move.rpartition(":")
    return prefix + colon + columns.get(column, column)
