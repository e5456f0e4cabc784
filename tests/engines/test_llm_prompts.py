"""What `llm` tells a model, in every kind of game."""

from hashlib import sha256
from random import Random

import pytest

from arena.games import replay
from arena.sdk import load_game
from arena_engines import LLM, PLAY_VERSIONS
from arena_engines.llm.prompt import DEFAULT_PROMPT, prompt_for, second_prompt
from arena_engines.llm.template import fault_in
from support import ROOT

# Never change a digest. Raise the version, and add a row.
DIGESTS = {1: "228bf0a3eb19"}
BUNDLED = ["connect4", "connect4:9x7,swap=true", "five", "popout", "pop10", "powerup", "roundfour:players=3"]
STARTERS = [str(ROOT / "engines/starters/games" / name) for name in ("hex.py", "blocked.py", "misere.py")]
UNDECLARED = """
from arena.sdk import BoardState, Game

class Corners(Game):
    "Take a cell."
    def start(self):
        return Position(self, ["..#", "..."])

class Position(BoardState):
    def choices(self):
        return ["a1", "b1", "a2"]
    def make(self, move):
        self.put((2 - int(move[1]), "abc".index(move[0])))
        self.win()
"""


def positions(spec):
    state, rng = load_game(spec).start(), Random(1)
    while not state.scores and len(state.moves) < 60:
        yield state
        state.play(rng.choice(state.legal_moves()))


def test_a_change_of_prompt_needs_a_new_version():
    told = [(prompt_for(state), second_prompt(state, "")) for spec in BUNDLED for state in positions(spec)]
    assert sha256(repr(told).encode()).hexdigest()[:12] == DIGESTS[PLAY_VERSIONS[LLM]], (
        "The prompts, or the rules that they quote, have changed. Raise the version of llm in PLAY_VERSIONS."
    )


@pytest.mark.parametrize("spec", [*BUNDLED, *STARTERS, "openspiel:othello", "openspiel:chess"])
def test_every_game_has_its_rules_and_its_legal_moves(spec):
    for state in positions(spec):
        for prompt in (prompt_for(state), second_prompt(state, "No.")):
            assert f"Legal moves: {' '.join(state.legal_moves())}" in prompt.split("\n")
            assert prompt.endswith("\nFinal answer: MOVE")
        assert all(rule in prompt_for(state) for rule in state.game.rules())


@pytest.mark.parametrize(
    ("spec", "moves", "parts"),
    [
        ("connect4", "d d c", ["a b c d e f g\n", ". . . O . . .\n. . X X . . .\n", "Your pieces are O."]),
        ("powerup", "double:d", ["(you) has: anvil", "You must now: drop again", "so far: P1 double:d\n"]),
        ("roundfour", "b3 b3 b2", ["b2=X b3=O(X) b4=. b5=.(.)", "\na2=. b3=O c3=. d3=.\n", "23 chips"]),
        (STARTERS[0], "b2", ["\n 2 . X . .", "The top side is player 1's."]),
        ("openspiel:tic_tac_toe", "4", ["P1 4 (x(1,1))", "0 = o(0,0); 1 = o(0,1)", "...\n.x.\n..."]),
    ],
)
def test_the_position_is_told(spec, moves, parts):
    prompt = prompt_for(replay(load_game(spec), moves.split()))
    assert [part for part in parts if part not in prompt] == [], prompt


def test_a_board_with_no_drawing_is_labelled_from_its_moves(tmp_path):
    (path := tmp_path / "corners.py").write_text(UNDECLARED)
    assert "  a b c\n2 . . #\n1 . . .\n" in prompt_for(load_game(str(path)).start())


def test_a_position_from_a_fen_claims_no_history():
    assert "not known" in prompt_for(load_game("connect4").from_fen("7/7/7/7/3y3/3r3 r 2"))


def test_other_braces_are_sent_as_they_are():
    braces = r'{"move": {"a": {}}} \boxed{{move}} \text{board} x^{{2}} {0} {{"move": "d"}} $x %s {'
    assert fault_in(DEFAULT_PROMPT) == fault_in(template := "{{ history }}" + braces) == ""
    assert prompt_for(load_game("connect4").start(), template) == "none" + braces


@pytest.mark.parametrize(
    ("template", "fault"),
    [
        (
            "{{board}}\n{{legal moves}}",
            "line 2: {{legal moves}} is not a placeholder. Did you mean {{legal_m",
        ),
        ("{{Board}}", "Did you mean {{board}}?"),
        ("{{history}} {board}", "Did you mean {{board}}?"),
        ("{{board}} {{colour}}", "There are {{game}}, "),
        ("Pick one of {{legal_moves}}", "does not show the position"),
    ],
)
def test_a_bad_template(template, fault):
    assert fault in fault_in(template)
