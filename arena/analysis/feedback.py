"""What each person is told of their mark."""

from collections.abc import Sequence

from arena.analysis.answer import Feedback
from arena.analysis.marks import Mark
from arena.text import counted

_LOSSES_GRADED = 2


def games_to_grade(marks: Sequence[Mark]) -> list[int]:
    """The ids of the games whose mistakes the pages show."""
    lost = ([game for bar in mark.bars for game in bar.losses[:_LOSSES_GRADED]] for mark in marks)
    return [game for games in lost for game in games[:_LOSSES_GRADED]]


def feedback_for(mark: Mark) -> Feedback:
    rows = [["Opponent", "Score", "Needed", "Result", "Games", "Forfeits"]]
    for bar in mark.bars:
        result = ("passed" if bar.passed else "missed") + ", but it is close" * bar.close
        figures = [f"{bar.score or 0}%", f"{bar.needed:g}%", result, str(bar.games), str(len(bar.forfeits))]
        rows.append([bar.opponent, *figures])
    if mark.engine is None:
        headline = "The bot did not start." if mark.status == "did not start" else "No bot was found."
        return Feedback(mark.name, headline, mark.reason, rows, {}, [], 0)
    headline = f"The bot passed {mark.passed} of {counted(len(mark.bars), 'bar')}."
    headline += " Some of its games could not be played." * (mark.status != "marked")
    names = {mark.engine: mark.name} | {bar.opponent_id: bar.opponent for bar in mark.bars}
    shown = [game for bar in reversed(mark.bars) for game in bar.shown]
    return Feedback(mark.name, headline, "", rows, names, shown, sum(bar.games for bar in mark.bars))
