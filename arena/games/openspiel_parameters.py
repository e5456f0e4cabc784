"""The values that a spec may give to the parameters of OpenSpiel's games.

OpenSpiel checks few of them, and a bad one can abort the process or take all its memory. A spec may come from
a stranger, so only flags and what is listed here get through.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from arena.errors import InputError
from arena.text import quoted

_GO = {"board_size": (2, 19), "handicap": (0, 9), "komi": (-361, 361)}
RANGES: dict[str, dict[str, tuple[int, int]]] = {
    "amazons": {"board_size": (6, 10)},
    "breakthrough": {"columns": (2, 16), "rows": (3, 16)},
    "checkers": {"columns": (4, 16), "rows": (7, 16)},
    "chinese_checkers": {"max_moves": (1, 5000), "players": (2, 4)},
    "clobber": {"columns": (2, 12), "rows": (2, 12)},
    "connect_four": {"columns": (1, 20), "rows": (1, 20), "x_in_row": (2, 20)},
    "crazyhouse": {"insanity": (0, 4)},
    "cursor_go": {**_GO, "max_cursor_moves": (1, 100)},
    "dots_and_boxes": {"num_cols": (1, 12), "num_rows": (1, 12)},
    "go": {**_GO, "max_game_length": (1, 5000)},
    "gomoku": {"connect": (2, 25), "dims": (2, 4), "size": (2, 25)},
    "havannah": {"board_size": (2, 12)},
    "hex": {"board_size": (2, 19), "num_cols": (2, 19), "num_rows": (2, 19)},
    "hive": {"board_size": (2, 14)},
    "lines_of_action": {"max_game_length": (1, 5000)},
    "mnk": {"k": (2, 19), "m": (1, 19), "n": (1, 19)},
    "oware": {"num_houses_per_player": (1, 8), "num_seeds_per_house": (1, 6)},
    "quoridor": {"board_size": (3, 15), "players": (2, 4), "wall_count": (0, 50)},
    "twixt": {"board_size": (5, 24)},
    "y": {"board_size": (2, 26)},
}
"""The least and the greatest value of each number, by game and parameter."""
_TEXTS = {
    ("hex", "string_rep"): (r"standard|explicit", "standard or explicit"),
    ("nim", "pile_sizes"): (r"[1-9][0-9]?(;[1-9][0-9]?){0,9}", "1 to 10 numbers from 1 to 99, such as 1;3;5"),
}
_MOST_CELLS = 625


def read_parameter(game: str, key: str, text: str, default: object) -> object:
    """Return the value that `text` stands for, which has the type of `default`, or raise `InputError`."""
    if isinstance(default, bool):
        if text in ("true", "false"):
            return text == "true"
        valid = "true or false"
    elif key in RANGES.get(game, ()):
        (least, most), is_whole = RANGES[game][key], isinstance(default, int)
        digits = r"-?[0-9]{1,9}" if is_whole else r"-?[0-9]{1,9}(\.[0-9]{1,3})?"
        if re.fullmatch(digits, text) and least <= float(text) <= most:
            return int(text) if is_whole else float(text) or 0.0
        valid = f"a {'whole ' if is_whole else ''}number from {least} to {most}"
    elif (game, key) in _TEXTS:
        pattern, valid = _TEXTS[game, key]
        if re.fullmatch(pattern, text):
            return text
    else:
        raise InputError(f"{key} cannot be set, as the arena cannot tell which of its values are safe")
    raise InputError(f"{key} must be {valid}, not {quoted(text)}")


def require_compatible(game: str, given: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Raise `InputError` if values that are each in range do not go together."""
    values = {**defaults, **given}
    if game == "gomoku" and (cells := values["size"] ** values["dims"]) > _MOST_CELLS:
        raise InputError(f"size and dims make a board of {cells:,} cells, and the limit is {_MOST_CELLS}")
    if game in ("go", "cursor_go") and values["handicap"] > 1 and values["board_size"] != 19:
        raise InputError("OpenSpiel places a handicap only on a board of size 19")
    if game == "checkers" and values["columns"] > values["rows"]:
        raise InputError("OpenSpiel's checkers fails on a board with more columns than rows")
    if game == "quoridor" and values["players"] > 2:
        raise InputError("with more than 2 players, OpenSpiel's quoridor gives wins to the wrong player")
    if game == "hex":
        columns, rows = (given.get(key, values["board_size"]) for key in ("num_cols", "num_rows"))
        if columns != rows and (values["swap"] or values["plain_obs_tensor"]):
            raise InputError("OpenSpiel's hex fails with swap or plain_obs_tensor unless the board is square")
