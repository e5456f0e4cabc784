"""How a function or class sees the board is proven on positions, and never taken from its looks."""

import json
import re
import shutil
from pathlib import Path

import pytest

from arena import load
from arena.errors import InputError
from arena.games import load_game, replay
from arena.model import Conditions
from arena.referee.player import Player
from arena.sdk.search.positions import BLOCKS, QUIET, WINS
from entering import PATIENT, admitted, reasons, write
from habits import FROM_BOTTOM, FROM_TOP, OWN_CLASS, SOUND, WEAK_FROM_TOP, thinker
from support import arena, exported, program

# The search never sees these. In the first two both sides threaten, so swapped sides would play g.
FRESH = {"agagag": "a", "bagagag": "a", "abacad": "a", "aabbc": "d"}


def moves_of(engine, positions=FRESH, **conditions):
    player, game = Player(engine, Conditions(**PATIENT, **conditions)), load_game("connect4")
    try:
        return {moves: player.ask(replay(game, list(moves)), 0).move for moves in positions}
    finally:
        player.close()


def only(*entries, **options):
    [engine] = admitted(*entries, **options).engines
    return engine


def test_each_test_position_has_one_right_answer():
    from arena.solver.searcher import new_table
    from arena.solver.solving import Solver

    solver = Solver(load_game("connect4"), new_table(16))
    for position in (*WINS, *BLOCKS):
        state = position.state()
        assert [move for move in state.legal_moves() if solver.move_score(state, move, weak=True) >= 0] == [
            position.answer
        ]
        assert state.winning_moves() == ([position.answer] if position in WINS else [])
    for position in WINS:  # The other side threatens too, so a move elsewhere loses at once.
        state = position.state()
        assert sum(bool(state.after(move).winning_moves()) for move in state.legal_moves()) >= 3
    for kind in (WINS, BLOCKS):
        assert [each.state().to_move for each in kind] == [1, 2] * 6
    assert not any(each.state().winning_moves() for each in QUIET)


@pytest.mark.parametrize("habit", SOUND)
def test_a_sound_bot_plays_rightly_in_positions_that_the_search_never_saw(habit):
    entrants = admitted(write("bot.py", SOUND[habit]))
    assert moves_of(entrants.engines[0]) == FRESH
    assert "It is then right in 12 of 12" in " ".join(entrants.notes)


def test_a_documented_shape_that_is_proven_keeps_its_adapter_and_needs_no_note():
    source = FROM_BOTTOM + "def minimax(board, depth, alpha, beta, top):\n    return _pick(board, 2, 1), 0\n"
    entrants = admitted(write("bot.py", source))
    recipe = entrants.engines[0].recipe
    assert (recipe.adapter, recipe.reading.basis) == ("minimax", "proven")
    assert "is called as" not in " ".join(entrants.notes)


def test_a_weak_course_method_is_not_replaced_by_a_better_one_beside_it():
    source = FROM_TOP + (
        "class AIPlayer:\n    def __init__(self, number):\n        self.number = number\n"
        "    def get_alpha_beta_move(self, board):\n        return list(board[0]).index(0)\n"
        "    def get_expectimax_move(self, board):\n"
        "        return _pick(board, self.number, 3 - self.number)\n"
    )
    engine = only(write("bot.py", source))
    assert (engine.recipe.adapter, engine.recipe.reading.basis) == ("ai_player", "documented")
    assert moves_of(engine, ["gagaga"]) == {"gagaga": "a"}


def test_a_score_is_never_played_as_the_column_of_a_weak_bot():
    source = "def minimax(board, depth, top):\n    return 0, list(board[5]).index(0)\n"
    with pytest.raises(InputError, match=r"no call of it was proven.*arena adapt bot\.py"):
        admitted(write("bot.py", source))


def test_an_adapter_that_the_user_wrote_is_kept_and_is_told_that_it_looks_wrong():
    write("bot.py", FROM_TOP + "def best_move(board):\n    return _pick(board, 2, 1)\n")
    swapped = "def choose(bot, state, turn):\n    own = {0: 0, turn.seat: 1, 3 - turn.seat: 2}\n"
    write("mine.py", swapped + "    return bot.best_move([[own[c] for c in row] for row in state.rows()])\n")
    entrants = admitted("bot.py", adapter="mine.py")
    assert moves_of(entrants.engines[0], ["agagag"]) == {"agagag": "g"}
    assert "seems to be called wrongly by mine.py. It is right in 12 of 24" in entrants.notes[0]


def test_weak_bots_of_a_class_see_the_board_as_their_classmates_do():
    top_first = "def minimax(board, depth, alpha, beta, top):\n    return {}, 0\n"
    for name in ("ann", "bob"):
        write(f"class/{name}.py", FROM_TOP + top_first.format("_pick(board, 2, 1)") + f"# {name}\n")
    copycat = "next((c for c in range(7) if board[5][c] == 1 and not board[0][c]), list(board[0]).index(0))"
    write("class/cy.py", top_first.format(copycat))
    entrants = admitted("class")
    assert [each.recipe.reading.basis for each in entrants.engines] == ["proven", "proven", "classmates"]
    assert moves_of(entrants.engines[2], ["e"]) == {"e": "e"}


def test_several_bots_are_listed_and_one_can_be_chosen():
    write("repo/rules.py", FROM_TOP)
    for name, rest in (("left", ""), ("right", " if any(board[5]) else 6")):
        write(
            f"repo/{name}.py",
            f"from rules import _pick\ndef best_move(board):\n    return _pick(board, 2, 1){rest}\n",
        )
    write("repo/setup.py")
    with pytest.raises(
        InputError, match=r"2 bots that each play: left\.best_move, right\.best_move.*function="
    ):
        admitted("repo")
    left, right = admitted("a=repo:function=left.best_move", "b=repo:function=right.best_move").engines
    assert (moves_of(left, [""]), moves_of(right, [""])) == ({"": "a"}, {"": "g"})
    assert left.version != right.version
    with pytest.raises(InputError, match="has no function or method called nothing"):
        admitted("repo:function=nothing")


def repository():
    write("repo/README.md", "A game.")
    write("repo/game/board.py", "import pygame\n" + OWN_CLASS)
    write("repo/arena.py", "class Referee:\n    pass\n")
    write("repo/train.py", "import torch\nopen('weights.txt', 'w')\n")
    write(
        "repo/main.py",
        "import pygame\nfrom players.smart import Bot\npygame.init()\nwhile True:\n    pygame.event.get()\n",
    )
    write("repo/weights.txt", "precious")
    brain = SOUND["its own class"].replace(OWN_CLASS, "")
    tools = "import not_installed.nn as nn\nfrom arena import Referee\nfrom game.board import Board\n"
    unused = "class Net(nn.Module):\n    pass\ndef train_step(board):\n    return nn.guess(board)\n"
    tidy = "def play_best_move(board):\n    open('weights.txt', 'w').close()\n"
    write("repo/players/smart.py", tools + "REFEREE = Referee()\n" + brain + unused + tidy)
    return "repo"


@pytest.mark.parametrize("sandbox", [False, True])
def test_a_repository_plays_without_its_window_its_training_or_their_packages(sandbox):
    program("bwrap")
    entrants = admitted(repository(), sandbox=sandbox)
    assert moves_of(entrants.engines[0], sandbox=sandbox) == FRESH
    assert Path("repo/weights.txt").read_text() == "precious"


def test_a_package_that_a_move_needs_is_named_although_the_bot_would_hide_its_absence():
    source = (
        "import not_installed\ndef best_move(board):\n    try:\n        return not_installed.best(board)\n"
    )
    with pytest.raises(InputError, match=r"cannot call best_move.*No module named 'not_installed'"):
        admitted(write("bot.py", source + "    except Exception:\n        return list(board[0]).index(0)\n"))


def test_a_starters_own_bot_is_never_played_as_a_students_work():
    write("starter/sample.py", SOUND["columns from 1"])
    write("class/ann.py", WEAK_FROM_TOP)
    write("class/bob.py", SOUND["score first"])
    entrants = admitted("class", with_="starter")
    assert ([each.name for each in entrants.engines], list(reasons(entrants))) == (["bob"], ["ann"])


def test_a_found_call_is_found_once_and_plays_on_a_cluster_and_from_its_toml_file(tmp_path, monkeypatch):
    program("bwrap")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = ("run", repository(), "random", "--sandbox", "--seed", 1, "--no-report", "--out", "run")
    arena(*command, "--games", 2, "--cluster", "local")
    [cached] = (tmp_path / "cache").glob("*/readings/*")
    made = cached.stat().st_ino
    arena(*command, "--games", 4)
    assert cached.stat().st_ino == made
    shutil.rmtree(cached.parent)
    assert "No engine here is new" in arena("resume", "run", "repo", "--no-report").stderr
    assert not cached.exists()
    arena("run", "-c", "run/tournament.toml", "--no-report", "--out", "again")
    assert [game["moves"] for game in exported("again")] == [game["moves"] for game in exported("run")]
    assert list(load("run", "again").standings["name"]) == ["repo", "random"]


def test_a_class_with_a_bot_that_cannot_be_called_gives_it_no_zero():
    write("class/ann.py", SOUND["score first"])
    write("class/bob.py", WEAK_FROM_TOP)
    write("class/cy.py", SOUND["columns from 1"] + "def choose_move(board):\n    return _pick(board, 2, 1)\n")
    arena(
        "mark",
        "class",
        "--against",
        "random=1",
        "--games",
        4,
        "--no-sandbox",
        "--no-report",
        "--out",
        "marks",
    )
    rows = [line.split(",")[:2] for line in Path("marks/marks.csv").read_text().splitlines()[1:]]
    assert rows == [["ann", "marked"], ["bob", "in doubt"], ["cy", "in doubt"]]


def test_adapt_writes_a_proven_adapter_that_plays_as_it_stands():
    done = arena("adapt", repository())
    assert "is called as Bot.get_move(board) in players/smart.py" in done.stdout
    assert len(Path("adapter.py").read_text().splitlines()) < 20
    engine = only("repo", adapter="adapter.py")
    assert (moves_of(engine), engine.recipe.reading.is_proven) == (FRESH, True)
    arena("adapt", "repo")
    Path("adapter.py").write_text("# My own work.")
    assert "exists already" in arena("adapt", "repo", status=2).stderr
    assert Path("adapter.py").read_text() == "# My own work."


def test_adapt_drafts_what_it_cannot_prove_and_one_edit_finishes_it():
    packed = thinker("board // 3 ** (6 * column + height) % 3", 0)
    write("bot.py", packed + "def best_move(board):\n    return _pick(board, 1, 2)\n")
    assert "which is a draft" in arena("adapt", "bot.py", "--out", "draft.py", status=3).stdout
    draft = Path("draft.py").read_text()
    assert "#   best_move(board)  in bot.py" in draft
    edit = "    board = sum((0 if not c else 1 if c == turn.seat else 2) * 3 ** (6 * x + 5 - y)\n"
    edit += "        for y, row in enumerate(state.rows()) for x, c in enumerate(row))\n    answer = "
    Path("draft.py").write_text(draft.replace("    answer = ", edit))
    assert (
        "ok       sees the board: it is right in 12 of 12"
        in arena("check", "bot.py", "--adapter", "draft.py").stdout
    )


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def best_move(board):\n    print 'hello'\n", "It is written in Python 2"),
        ("def agent(obs, config):\n    return obs.board.index(0)\n", "needs no adapter"),
    ],
)
def test_adapt_says_what_a_file_is_when_no_adapter_can_help(source, said):
    done = arena("adapt", write("bot.py", source), status=3 if "Python 2" in said else 2)
    assert said in done.stdout + done.stderr


BLIND = "def computer_column(board):\n    return list(board[0]).index({})\n"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (
            "def minimax(board, depth, alpha, beta, top):\n    return 0\n" + BLIND.format("'.'"),
            "The likeliest, computer_column(board) in bot.py",
        ),
        (
            "import not_installed\n"
            + BLIND.format(0)
            + "if __name__ == '__main__':\n    not_installed.go()\n",
            "The likeliest, computer_column(board) in bot.py",
        ),
        ("while True:\n    print(int(input('Column? ')) % 7)\n", "is a console game that speaks no protocol"),
        (
            "import http.server\nif __name__ == '__main__':\n    http.server.HTTPServer().serve_forever()\n",
            "is a server that speaks no protocol",
        ),
    ],
    ids=["a minimax that only scores", "a package that no move needs", "console game", "server"],
)
def test_a_bot_that_cannot_be_proven_is_told_only_what_can_help(source, said):
    shown = arena("check", write("bot.py", source), status=1).stdout
    assert said in shown
    assert "`arena adapt bot.py` writes a draft" in shown
    assert "not_installed" not in shown
    assert "Traceback" not in shown


def test_the_commands_that_adapt_suggests_keep_a_project_whole():
    for name in ("wit", "guile"):
        search = "def minimax(board, depth, alpha, beta, top):\n    return _pick(board, 2, 1), 0\n"
        write(f"repo/{name}.py", FROM_BOTTOM + search)
    said = arena("adapt", "repo", status=3).stdout
    [chosen] = re.findall(r"bot=repo:function=[\w.]+", said)
    assert only(chosen).name == "bot"
    assert "arena check bot=repo --adapter adapter.py" in said


def test_a_console_game_whose_function_is_named_after_an_agent_is_no_kaggle_bot():
    write("repo/README.md")
    write("repo/ai.py", FROM_TOP + "def best_move(board):\n    return _pick(board, 2, 1)\n")
    game = "import ai\ndef play_against_agent(first, start):\n    int(input())\n"
    write("repo/versus.py", game + "if __name__ == '__main__':\n    play_against_agent(1, 2)\n")
    assert only("repo").recipe.reading.call == "best_move(board)"


PICKS = "_pick(board, player, 3 - player)"
QUIETLY = (
    "\n    if not any(wins(board, c, who) for c in tops(board) for who in (1, 2)) and {}:"
    f"\n        return max(tops(board))\n    return {PICKS}\n"
)
UNSURE = {
    "its sides are named, and it blocks first": (
        "AI, HUMAN = 2, 1\ndef computer_move(board):\n    return _pick(board, HUMAN, AI)\n",
        "no call of it was proven",
    ),
    "weights that its own program loads": (
        "WEIGHTS = {}\ndef load_weights():\n    WEIGHTS.update(right=1)\n"
        + f"def best_move(board, player):{QUIETLY.format('WEIGHTS')}"
        + "if __name__ == '__main__':\n    load_weights()\n",
        r"but load_weights\(\) sets WEIGHTS, which the bot reads, and was not called",
    ),
    "an attribute that its own program sets": (
        "class Agent:\n    style = 0\n    def get_move(self, board, player):"
        + QUIETLY.format("self.style").replace("\n    ", "\n        ")
        + "agent = Agent()\nagent.style = 1\n",
        "but the project sets the attribute style of its Agent",
    ),
    "a network that its own program gives it": (
        f"def best_move(board, player, network=None):{QUIETLY.format('network')}"
        + "if __name__ == '__main__':\n    best_move([], 2, network=open('net.txt').read())\n",
        "its network, which was left out",
    ),
    "a parameter that nothing explains": (
        f"def best_move(board, player, mood):{QUIETLY.format('mood')}",
        "its parameter mood",
    ),
    "a fallback beside a bot that crashes": (
        f"def fallback_move(board, player):\n    return {PICKS}\n"
        + "def get_move(board, player):\n    return fallback_move(board, player) + TYPO\n",
        "holds fallback_move, which plays. But its real bot may be get_move, which fails with NameError",
    ),
    "a rule beside a bot that needs a package": (
        f"import not_installed\ndef pick_move(board, player):\n    return {PICKS}\n"
        + "def get_move(board):\n    return not_installed.best(board)\n",
        "its real bot may be get_move, which needs not_installed",
    ),
}


@pytest.mark.parametrize("case", UNSURE)
def test_right_answers_do_not_make_a_bot_play_otherwise_than_its_author_runs_it(case):
    source, said = UNSURE[case]
    with pytest.raises(InputError, match=said):
        admitted(write("bot.py", FROM_TOP + source))


@pytest.mark.parametrize(
    ("parameters", "condition"),
    [
        ("", "player == 2"),
        (", goes_first", "not goes_first"),
        (", move_number", "move_number % 2"),
        (", turn", "turn == 1"),
    ],
)
def test_a_bot_is_told_its_true_seat_and_the_number_of_the_move(parameters, condition):
    engine = only(
        write("bot.py", f"{FROM_TOP}def best_move(board, player{parameters}):{QUIETLY.format(condition)}")
    )
    assert moves_of(engine, ["", "d"]) == {"": "a", "d": "g"}


def test_a_notebooks_configured_agent_is_not_replaced_by_a_fresh_one():
    source = FROM_TOP + UNSURE["an attribute that its own program sets"][0]
    cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": 1}
    write("bot.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    with pytest.raises(InputError, match="sets the attribute style of its Agent"):
        admitted("bot.ipynb")
