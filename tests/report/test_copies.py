"""Whose bots the teacher is told are the same."""

from pathlib import Path

from arena.competitions.marking.copies import _agreeing, _labels
from arena.competitions.marking.marks import Mark
from arena.competitions.marking.same_files import own_contents, same_files
from arena.model import Engine, Limit
from arena.model.people import Person
from stored_runs import tournament
from support import arena, program

CODE = "import random\nfrom arena.sdk import serve\nserve(lambda state: random.choice(state.legal_moves()))"


def groups(folder, bots, starter=""):
    engines = {}
    for number, files in enumerate(bots):
        (home := folder / str(number)).mkdir(exist_ok=True)
        for name, text in files.items():
            (home / name).write_bytes(text.encode())
        paths = tuple(str(home / name) for name in files)
        engines[number] = Engine(name="", program="", protocol="", command=(), limit=Limit(), files=paths)
    return same_files(own_contents(engines, folder, starter))


def test_line_ends_marks_blanks_and_names_do_not_hide_a_copy(tmp_path):
    texts = ["a\nb", "a\r\nb\r\n", "\ufeffa\nb\n\n", "a \t\rb  ", "a\n b"]
    assert groups(tmp_path, [{f"{at}.py": text} for at, text in enumerate(texts)]) == [[0, 1, 2, 3]]


def test_code_that_everybody_has_makes_no_copy(tmp_path):
    bots = [{"board.py": "s"} | own for own in ({}, {}, {"a.py": "a"}, {"b.py": "a"}, {"a.py": "c"})]
    assert groups(tmp_path, bots) == [[2, 3]]


def test_partners_are_one_bot_and_namesakes_have_ids():
    people = [("Wei Li", "1", 0), ("Bo", "2", 0), ("Wei Li", "3", 1)]
    marks = [
        Mark(person=Person(name=name, ids={"id": own}), status="marked", out_of=1, engine=bot)
        for name, own, bot in people
    ]
    assert _labels(tournament("ab"), marks) == {0: "Wei Li (1) with Bo", 1: "Wei Li (3)"}


def test_bots_agree_only_in_enough_positions_and_with_no_exception():
    def answers(positions, odd=None):
        return {(str(each),): "b" if each == odd else "a" for each in positions}

    bots = [answers(range(40)), answers(range(40), 7), answers(range(20, 60)), answers(range(5, 45), 7)]
    assert _agreeing(dict(enumerate([*bots, answers(range(35))]))) == [[0, 4], [1, 3], [2]]


def test_a_class_with_starter_code(tmp_path, monkeypatch):
    program("bwrap")
    monkeypatch.chdir(tmp_path)
    own = f"{CODE}  # Mine."
    files = {"starter/bot.py": CODE, "starter/board.py": "ROWS = 6"}
    files |= {"class/ann/bot.py": own, "class/bo/bot.py": f"{own}\n".replace("\n", "\r\n")}
    files |= {"class/cy/bot.py": CODE, "class/di/bot.py": f"{CODE}\n"}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    terms = ["--against", "random=50", "--games", 2, "--no-report"]
    arena("mark", "class", "--with", "starter", *terms, "--out", "marks")
    assert Path("marks/copies.txt").read_text().splitlines()[:-1] == ["These have identical files: ann; bo."]
