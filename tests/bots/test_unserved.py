"""A Python bot that is written for the SDK, but never calls `serve`, is told so."""

import pytest

from support import arena

CHOOSE = "def choose(state):\n    return state.legal_moves()[0]\n"
BY_ANOTHER_NAME = "def pick(state, turn):\n    return turn.rng.choice(state.legal_moves())\n"
OWN_CLASS = f"class Board:\n    def legal_moves(self):\n        raise NotImplementedError\n{CHOOSE}"


def checked(folder, source, *options, status):
    (folder / "bot.py").write_text(source)
    return arena("check", "bot.py", *options, cwd=folder, status=status).stdout


@pytest.mark.parametrize(
    ("source", "name", "game"), [(CHOOSE, "choose", "connect4"), (BY_ANOTHER_NAME, "pick", "popout")]
)
def test_the_advice_names_the_two_missing_lines(tmp_path, source, name, game):
    said = " ".join(checked(tmp_path, source, "--game", game, status=1).split())
    assert f"`from arena.sdk import serve`, and end it with `serve({name})`" in said


def test_a_bot_with_positions_of_its_own_is_not_told_to_serve(tmp_path):
    assert "serve" not in checked(tmp_path, OWN_CLASS, status=1)
