"""The sentences that formats 1 to 3 stored are read back into values."""

import pytest

from arena.analysis.own_output import as_its_author_sees
from arena.model import Unranked
from arena.model.people import Enrolment, HandedFile, Work
from arena.store.migration.failures import upgrade_enrolment, upgrade_unranked

CRASH = """exited with status 1 (KeyError: 3). If it is a Kaggle agent, write kaggle: before it.
  Command: python /a/bot.py
  Folder: /a
  Last lines:
    > ugi
  stderr:
    Traceback:
      Folder: mine
    KeyError: 3"""
SHAPE = f"speaks no protocol. To call it, add --adapter adapter.py.\n  Run as a program, it {CRASH}"
STDERR = "Traceback:\n  Folder: mine\nKeyError: 3"
BUILD = "does not compile (error: no).\n  g++ says:\n    a.cpp:1: error: no\n    \n      ^"


def problem_in(reason):
    return upgrade_unranked(Unranked("ann", reason)).problem


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (
            "exited (ValueError: no --depth). Add --install, to install them.",
            "exited (ValueError: no --depth).",
        ),
        (
            "was late. It may not be flushing. If it is slow, raise --startup.",
            "was late. It may not be flushing.",
        ),
        ("cannot have its own Game: choose the game with --game.", "cannot have its own Game."),
        ("`cmake --build b` failed. Mend that, or give another with --build.", "`cmake --build b` failed."),
        ("crashed. The agent is the last, unless :function=NAME names another.", "crashed."),
        ("has no bot. It holds Rick's work. Mend it.", "has no bot."),
        ("cannot read /srv/my class/ann/bot.zip.", "cannot read ann/bot.zip."),
    ],
)
def test_advice_for_the_teacher_is_left_out(reason, cause):
    assert as_its_author_sees(problem_in(f"{reason}\n  Command: /a/b\n  Folder: /a"), ["/srv/my class"]) == (
        cause,
        "",
    )


@pytest.mark.parametrize(
    ("reason", "output"),
    [
        ("handed in nothing.", ""),
        (CRASH, STDERR),
        (
            SHAPE,
            f"Run as a program, it exited with status 1 (KeyError: 3).\n{STDERR}",
        ),
        (BUILD, "a.cpp:1: error: no\n\n  ^"),
    ],
)
def test_the_host_reads_the_same_and_the_student_only_their_own_output(reason, output):
    problem = problem_in(reason)
    assert (problem.text("host"), as_its_author_sees(problem)[1]) == (reason, output)


def test_replaced_files_and_unordered_work_are_recognised():
    files = (
        HandedFile("board.py", "superseded", "by the starter code's file"),
        HandedFile("bot.py", "superseded", "by a later attempt"),
    )
    doubt = "Two downloads hold different work of theirs, and nothing shows which is the later. Marking..."
    sure = Work(key="k", site="Canvas", name="ann", authors=(), source="/a.zip", files=files)
    unsure = Work(key="k", site="Canvas", name="ann", authors=(), source="/b.zip", doubt=f"Odd. {doubt}")
    upgraded = upgrade_enrolment(Enrolment(works=(sure,), replaced=(unsure,)))
    assert [file.by_starter for file in upgraded.works[0].files] == [True, False]
    assert [work.is_unordered for work in (*upgraded.works, *upgraded.replaced)] == [False, True]
