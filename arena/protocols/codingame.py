"""The protocol of CodinGame's Connect 4, which has nine columns and seven rows.

The second player may steal the first disc.
"""

import re
from collections.abc import Sequence

from arena.games import Game, State, load_game
from arena.model import Engine, Limit
from arena.protocols.base import Code, Protocol, Question, column_named
from arena.protocols.readiness import introduce
from arena.protocols.search_output import table_talk

GAME = "connect4:9x7,swap=true"
_STEAL = -2
_SIGNS = re.compile(rb"""["']STEAL\b|(?i:opp_?previous_?action|num_?valid_?actions)""")
_CELLS = str.maketrans("12/", "01\n")


def introduction(seat: int) -> str:
    """Return the first line that a bot reads, which has its own index and its rival's, counted from 0."""
    return f"{seat - 1} {2 - seat}\n"


def turn(state: State) -> str:
    """Return the lines that ask for a move, with the board, the legal actions and the rival's last one."""
    actions = [_action(move) for move in state.legal_moves()]
    last = _action(state.moves[-1]) if state.moves else -1
    lines = [len(state.moves), state.board_text().translate(_CELLS), len(actions), *actions, last]
    return "".join(f"{line}\n" for line in lines)


def _action(move: str) -> int:
    return _STEAL if move == "swap" else ord(move) - ord("a")


class CodinGame(Protocol):
    title = "CodinGame"
    answers = "Answer each turn with one line that starts with a listed action, and debug on stderr."
    own_game = GAME
    platform_limit = Limit(movetime=100, first_movetime=1000)
    told_the_time = takes_openings = False
    one_game_only = True

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        if game.spec != GAME:
            raise cls.cannot_play(game, f"--game {GAME}")

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return bool(_SIGNS.search(code.text))

    @classmethod
    def question(cls) -> Question:
        # The answer must be one line: a program that answers every line with a number is no CodinGame bot.
        return Question(
            introduction(1) + turn(load_game(GAME).start()), rb"\A\s*[0-8]( [^\n]*)?\r?\n\s*\Z", 4
        )

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        introduce(self.channel, introduction(seat))

    def move(self, state: State, banks: Sequence[float]) -> str:
        line = self.channel.ask(turn(state).encode(), b"").rstrip(b"\r\n").rpartition(b"\n")[2]
        action, _, comment = line.partition(b" ")
        if comment:
            self.remarks = None, table_talk(b"info say " + comment)
        # After a leading space there is no action, and CodinGame too counts that as a loss.
        word = (action or line).decode(errors="replace")
        return "swap" if word.upper() in ("STEAL", str(_STEAL)) else column_named(word, self.game)
