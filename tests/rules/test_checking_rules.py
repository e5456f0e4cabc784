"""The check of a user's rules: each kind of fault is found before play, with its file and line."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena as api
from arena.errors import InputError
from arena.games.files import LARGEST_FILE, RulesFile, read_rules
from arena.rules.accepting import accept
from arena.sdk import load_game
from own_games import EXAMPLES, NIM, QUICK, example, line_of, saved
from support import arena

TAKE, PASS_ON = "self.left -= int(move)", "self.to_move = self.to_move % self.game.seats + 1"
LEGAL, REFUSE = '["1", "2", "3"][: self.left]', "raise self._refusal(move)"
SCORES = "tuple(float(seat + 1 == self.to_move) for seat in range(self.game.seats))"
FAULTS = {
    "a shared list": (("self.moves.copy()", "self.moves"), "def copy", "changes the original's `moves`"),
    "a stale copy": (("self.scores, self.left)", "self.scores, self.game.sticks)"), "def copy", "copy"),
    "a weak key": (("return self.left, self.to_move", "return self.left"), "def key", "another `to_move`"),
    "a list as key": (("return self.left, self.to_move", "return (self.left, [])"), "def key", "hashable"),
    "numbers as moves": ((LEGAL, "[1, 2, 3][: self.left]"), "def legal_moves", "1 cannot be a move"),
    "a space in a move": ((LEGAL, '["take 1"]'), "def legal_moves", "'take 1' cannot be a move"),
    "a move twice": ((LEGAL, '["1", "1"][: self.left * 2]'), "def legal_moves", "lists a move twice"),
    "no list": ((LEGAL, "None"), "def legal_moves", "must return a list"),
    "anything goes": ((REFUSE, "return"), "def play", "which `legal_moves` leaves out"),
    "a legal move refused": (
        ("if move not in", "if move == '3' or move not in"),
        "def play",
        "refuses the move 3",
    ),
    "no history": (("self.moves.append(move)", "pass"), "def play", "must add the move"),
    "scores of 1 and -1": ((SCORES, "(1, -1)"), "def play", "`scores` is (1, -1)"),
    "scores as points": ((SCORES, "(0.7, 0.3)"), "def play", "share 1 equally"),
    "no ending": ((SCORES, "None"), "def play", "no legal move, and yet the game has not ended"),
    "seats from 0": ((PASS_ON, "self.to_move = 1 - self.to_move"), "def play", "`to_move` is 0"),
    "an endless game": ((TAKE, "pass", 'name = "nim"', "most_moves = 50"), "def play", "not ended after 50"),
    "dice": (
        (TAKE, "self.left -= __import__('random').randint(1, int(move))"),
        "def play",
        "no game of chance",
    ),
    "a board drawn at import": (
        (
            "class Nim(",
            "import random\nMORE = str(random.random())\nclass Nim(",
            '"." * self.left',
            '"." * self.left + MORE',
        ),
        "def start",
        "another process gets another `board_text`",
    ),
    "a set's order": (
        (LEGAL, "[*{str(n) for n in range(1, 13) if n <= self.left}]"),
        "def start",
        "another process gets another `legal_moves`",
    ),
    "state on the game": ((TAKE, f"{TAKE}; self.game.last = move"), TAKE, "`last` cannot be set"),
    "a variable": (
        ("None, self.sticks", "None, 9 + ('XDG_CACHE_HOME' in __import__('os').environ)"),
        "def start",
        "read no environment variable",
    ),
    "an idle seat": ((PASS_ON, "pass"), "def play", "seat 2 never has a move"),
    "an option that hides a member": (('"players": N', '"rules": N'), "class Nim(", "needs another name"),
    "five seats": (("spec, sticks, players\n", "spec, sticks, 5\n"), "class Nim(", "games of 2 to 4 seats"),
    "a plain option": (("Number(21, 1, 99)", "21"), "class Nim(", "`options` maps lower-case names"),
    "a wrong constructor": (
        ("spec, sticks, players):", "sticks):"),
        "self, sticks",
        "(self, spec, sticks, players)",
    ),
    "too few actions": (('name = "nim"', 'actions = ("1", "2")'), "class Nim(", "leaves out the move 3"),
    "a board of lines": (('"." * self.left', '".\\n" * self.left'), "def board_text", "must be one line"),
    "an exception": ((TAKE, f"{TAKE} + 0 // (self.left - 7)"), TAKE, "ZeroDivisionError"),
    "an exit": ((TAKE, "raise SystemExit(0)"), "SystemExit", "SystemExit"),
    "bad syntax": ((TAKE, "self.left -= = 1"), "-= =", "not valid Python"),
    "a missing module": (("class Nim(", "import nowhere\nclass Nim("), "nowhere", "A game is one file"),
    "another file": (("class Nim(", "open('game.py')\nclass Nim("), "open(", "a game is one file"),
}


@pytest.mark.parametrize(("changes", "line", "words"), FAULTS.values(), ids=FAULTS)
def test_the_quick_check_finds(changes, line, words):
    with pytest.raises(InputError) as caught:
        accept(saved(NIM, *changes))
    assert words in str(caught.value)
    assert str(caught.value).startswith(line_of(line))


def test_a_misere_that_inherits_the_shortcut_is_refused_and_plays_well_once_mended():
    saved(example("misere").partition("    def winning_moves")[0])
    checked = arena("check", "--game", "game.py", status=1).stdout
    assert "failed   shortcuts agree with the rules: " + line_of("class MisereState") in checked
    refusal = arena("run", "alphabeta", "random", "--game", "game.py", "--out", "run", status=2).stderr
    assert "but no move wins at once" in refusal
    assert not Path("run").exists()
    advice = refusal.partition("Add this line to the class: ")[2].partition("\n")[0]
    saved(f"from arena.sdk import State\n{Path('game.py').read_text()}    {advice}\n")
    options = ["--game", "game.py", "--depth", 2, "--games", 20, "--seed", 1, "--out", "run", "--no-report"]
    arena("run", "alphabeta", "random", *options)
    assert api.load("run").standings.set_index("name").score["alphabeta"] >= 0.75


def test_a_forgotten_draw_is_found_though_random_games_seldom_fill_the_board():
    with pytest.raises(InputError, match="as for a draw on a full board"):
        accept(saved(example("blocked"), "self.draw()", "pass"))


@pytest.mark.parametrize("spec", ["misere.py:4x4", "blocked.py:seats=3,connect=3", "hex.py:size=3"])
def test_the_examples_pass_the_whole_check(spec):
    arena("new", "--game-file", spec.partition(":")[0])
    assert arena("check", "--game", spec).stdout.endswith("The rules passed.\n")


def test_new_overwrites_no_game():
    arena("new", "--game-file", "mine", "--example", "hex")
    assert "exists already" in arena("new", "--game-file", "mine.py", status=2).stderr
    assert Path("mine.py").read_text(encoding="utf-8") == example("hex")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "this has none"),
        (NIM.encode() + b"class Other(Game): pass\n", "this has 2: Nim and Other"),
        (NIM.encode("utf-16"), "Save it as UTF-8"),
        (NIM.encode() + b"# caf\xe9\n", "Save it as UTF-8"),
        (b"#" * (LARGEST_FILE + 1), "too large"),
    ],
    ids=["empty", "two games", "UTF-16", "Windows-1252", "huge"],
)
def test_a_file_that_is_not_one_game_is_refused(content, words):
    Path("game.py").write_bytes(content)
    with pytest.raises(InputError, match=words):
        accept("game.py")


def test_a_module_beside_the_game_is_refused_even_where_it_could_be_imported(monkeypatch, tmp_path):
    Path("heaps.py").write_text("SIZE = 9\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="No module named 'heaps'"):
        accept(saved(f"import heaps\n{NIM}"))


def test_a_file_saved_on_windows_is_the_same_version():
    Path("other.py").write_bytes(b"\xef\xbb\xbf" + NIM.replace("\n", "\r\n").encode())
    assert accept("other.py:sticks=9").spec == accept(saved(NIM) + ":STICKS=9,players=2").spec


def test_a_file_in_a_declared_encoding_is_kept_in_it():
    Path("game.py").write_bytes(f"# coding: latin-1\n# café\n{NIM}".encode("latin-1"))
    Path("again.py").write_bytes(read_rules("game.py").encoded())
    assert read_rules("again.py") == RulesFile("again.py", read_rules("game.py").text)


def test_what_the_rules_print_stays_out_of_the_results():
    saved(NIM, "class Nim(", "print('hello')\nclass Nim(")
    done = arena("compare", "greedy", "random", "--game", "game.py", "--json", *QUICK, status=4)
    assert done.stdout.startswith("{")
    assert "hello" in done.stderr


@given(st.lists(st.integers(0, 6), max_size=42))
def test_a_board_state_with_no_stones_plays_as_connect_four(picks):
    rules = load_game(str(EXAMPLES / "blocked.py"))
    plain, bundled = type(rules.start())(rules, ["." * 7] * 6), load_game("connect4").start()
    for pick in picks:
        if legal := bundled.legal_moves():
            plain = plain.after(legal[pick % len(legal)])
            bundled.play(plain.moves[-1])
        for member in ("board_text", "legal_moves", "winning_moves", "last_cells"):
            assert getattr(plain, member)() == getattr(bundled, member)()
        assert plain.scores == bundled.scores
