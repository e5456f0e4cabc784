"""This module words the feedback page that each person gets about their mark."""

import os
import re
from collections.abc import Sequence
from itertools import zip_longest

from arena.analysis.answer import Feedback
from arena.analysis.own_output import as_its_author_sees
from arena.competitions.marking.marks import Bar, Mark, bars_of, replaced_by_starter
from arena.model import Tournament
from arena.model.unranked import NOTHING_HANDED_IN
from arena.referee.hanging import MOST_HANGS, MOST_LATE_IN_A_ROW
from arena.text import counted, listed, printable, without_folders

_LOSSES_GRADED = 2
_HEADINGS = ("Opponent", "Points", "Your score", "Score needed", "Result", "Games", "Forfeited")
_NO_MARK = {
    "missing": "No work of yours was found. If you did hand it in, tell your teacher when and how.",
    "in doubt": "It is not certain which work, or which of its files, is your bot. Your teacher has to "
    "settle that first, so tell them which file you meant to hand in.",
    "unmatched": "This work could not be matched to anybody on the class list. Give your teacher your full "
    "name and your student id, so that it can be.",
    "unfinished": "Some of your bot's games could not be played yet, and these do not count against you. "
    "Your teacher has to finish the marking.",
}
_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find module) '([^']+)'")
_MISSING_ELSEWHERE = "No such file or directory: '…/"


def games_to_grade(marks: Sequence[Mark]) -> list[int]:
    """Return the ids of the games whose mistakes the feedback pages show."""
    return list(dict.fromkeys(game for mark in marks for game in _losses_to_explain(mark)))


def feedback_for(mark: Mark, run: Tournament) -> Feedback:
    """Make a person's feedback page. It never holds the text of a doubt, which can name classmates."""
    page = Feedback(person=mark.person, headline="There is no mark yet.")
    if mark.points is None:
        return page._replace(summary=_NO_MARK[mark.status])
    page = page._replace(
        headline=f"Your mark is {mark.points:g} out of {mark.out_of:g}.",
        files=_files(mark),
        own_folders=_own_folders(mark, run),
    )
    if mark.engine is None:
        return _for_no_start(page, mark, run)
    failed_first = sorted(mark.bars, key=lambda bar: bar.passed)
    return page._replace(
        summary=_summary(mark.bars),
        rows=[_HEADINGS, *map(_row, mark.bars)],
        rules=_rules(mark.bars, run),
        names={mark.engine: mark.name or "Your bot"} | {bar.opponent_id: _name(bar) for bar in mark.bars},
        # A bot that was given up on is told so by its last forfeit.
        games=list(dict.fromkeys(game for bar in failed_first for game in [*bar.shown, *bar.forfeits[-1:]])),
        graded=_losses_to_explain(mark),
        played=sum(bar.games for bar in mark.bars),
    )


def _losses_to_explain(mark: Mark) -> list[int]:
    """Return the ids of a few losses to grade, taken in turn from each opponent whose bar was missed."""
    losses = [bar.losses[:_LOSSES_GRADED] for bar in mark.bars if not bar.passed and mark.points is not None]
    return [game for games in zip_longest(*losses) for game in games if game is not None][:_LOSSES_GRADED]


def _for_no_start(page: Feedback, mark: Mark, run: Tournament) -> Feedback:
    """Complete the page of a person whose bot did not start, with the cause and what to do about it."""
    problem = mark.problem or NOTHING_HANDED_IN
    cause, output = as_its_author_sees(problem, page.own_folders)
    rows = [
        (without_folders(opponent.name), f"0 of {role.points:g}", f"{role.bar:g}%", "not played")
        for opponent, role in bars_of(run)
    ]
    setting_up = "Put the files that you handed in, and no others, into an empty folder"
    if replaced_by_starter(mark.work) or run.for_entries.get("with_"):
        setting_up = (
            "Put the course's files, unchanged, into an empty folder, add those that you were to write"
        )
    advice = [
        f"{setting_up}, and start your bot there. It has to start and make one legal move before it can play."
    ]
    if _MISSING_ELSEWHERE in f"{cause}\n{output}":
        advice.append(
            "It looked for a file by a full path, whose folders are shown here as …, and your computer's "
            "folders are not there when it is marked. Hand the file in, and open it by its name alone."
        )
    if missing := _MISSING_MODULE.search(problem.text("entrant")):
        advice.append(
            f"It needs {printable(missing[1], 80)}, which was not there. If you wrote that, hand it in too. "
            "If it is a package, do without it or ask your teacher whether you may use it."
        )
    return page._replace(
        summary="Your bot did not start, so it played no games and earned no points.",
        cause=f"Your work {cause}",
        output=output,
        advice=[
            *advice,
            *_limits(run),
            "Once it is mended, ask your teacher whether you may hand it in again.",
        ],
        rows=[("Opponent", "Points", "Score needed", "Result"), *rows],
    )


def _name(bar: Bar) -> str:
    return without_folders(bar.opponent)


def _summary(bars: Sequence[Bar]) -> str:
    passed, failed = ([_name(bar) for bar in bars if bar.passed == wanted] for wanted in (True, False))
    if not failed:
        summary = f"Your bot reached the score needed against {listed(passed)}."
    elif not passed:
        summary = f"Your bot did not reach the score needed against {listed(failed)}."
    else:
        summary = f"Your bot reached the score needed against {listed(passed)}, but not {listed(failed)}."
    if forfeits := sum(len(bar.forfeits) for bar in bars):
        summary += f" It forfeited {forfeits:,} of its {counted(sum(bar.games for bar in bars), 'game')}."
    return summary


def _row(bar: Bar) -> list[str]:
    points = f"{bar.worth if bar.passed else 0:g} of {bar.worth:g}"
    result = "reached" if bar.passed else "not reached"
    counts = [f"{bar.games:,}", f"{len(bar.forfeits):,}"]
    return [_name(bar), points, f"{bar.score}%", f"{bar.needed:g}%", result, *counts]


def _rules(bars: Sequence[Bar], run: Tournament) -> list[str]:
    rules = [
        "You get all of an opponent's points if your score against it is at least the score needed, and none "
        "otherwise. Your mark is the sum of these points.",
        "Your score is the share of the games that your bot won, with a draw counted as half a win. It moved "
        "first in half of them, and everybody had the same starting positions.",
        "A forfeit counts as a loss. A bot forfeits a game if it crashes, makes an illegal move or none, "
        "takes too long or uses too much memory.",
    ]
    if any(bar.forfeits for bar in bars):
        rules += _limits(run)
        rules.append(
            f"A bot that hangs in {MOST_HANGS} games against an opponent, or runs out of time in "
            f"{MOST_LATE_IN_A_ROW} in a row, forfeits the rest of them without playing."
        )
    if close := [_name(bar) for bar in bars if bar.close]:
        rules.append(
            f"Against {listed(close)} your score was so near the score needed that other games might have "
            "put it on the other side. The score that you got is what counts."
        )
    return rules


def _limits(run: Tournament) -> list[str]:
    limits = []
    if run.conditions.memory:
        limits.append(f"A bot may use up to {run.conditions.memory:,} MB of memory.")
    if run.conditions.sandbox:
        limits.append("A bot has no network while it is marked, and cannot write to its own folder.")
    return limits


def _files(mark: Mark) -> list[tuple[str, list[str]]]:
    """Return the paths of the person's files under a title for each fate.

    The reasons are left out, since they are written for the teacher.
    """
    titles = {
        "played": "Played" if mark.engine is not None else "Tried",
        "superseded": "Replaced by a later one",
        "passed over": "Not used",
    }
    files = mark.work.files if mark.work else ()
    replaced = replaced_by_starter(mark.work)
    by_fate = [
        (title, [each.path for each in files if each.fate == fate and each.path not in replaced])
        for fate, title in titles.items()
    ]
    by_fate.append(("The course's file took its place", replaced))
    return [(title, paths) for title, paths in by_fate if paths]


def _own_folders(mark: Mark, run: Tournament) -> list[str]:
    """List the folders whose contents are this person's own, and so may be named on their page."""
    folders = [mark.work.source] if mark.work else []
    if mark.engine is not None:
        bot = run.engines[mark.engine]
        folders += [bot.recipe.root, bot.recipe.origin, bot.recipe.home, *map(os.path.dirname, bot.files[:1])]
    elif mark.work and os.path.isfile(mark.work.source):
        folders = [os.path.dirname(mark.work.source)]
    return folders
