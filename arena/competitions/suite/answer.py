"""This module works out which positions of a suite each engine got right, and words the result."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NotRequired, TypedDict

from arena.analysis.accuracy import STAGES
from arena.analysis.answer import Answer
from arena.competitions.open_run import resume_command
from arena.competitions.presenter import Presenter
from arena.games import load_game
from arena.model.grade import name_moves
from arena.model.kinds import Suite
from arena.solver import solvable
from arena.store.reader import GivenAnswer, RunReader
from arena.text import counted, listed, percent, printable

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_MISSES_SHOWN = 5


class Miss(TypedDict):
    """A position in which an engine failed, or played a move that gave away a win or a draw."""

    line: int
    position: str
    answer: str
    """What the engine did, such as "played c" or "failed (exited with status 1)"."""
    held: list[str]
    """The moves that would have kept the position's value. There are none if it is lost."""


class Tally(TypedDict):
    positions: int
    right: int


class Score(TypedDict):
    """How one engine did on a suite, as `arena test --json` prints it."""

    name: str
    positions: int
    right: int
    stages: dict[str, Tally]
    """The engine's tally in each third of the game in which the suite has positions."""
    misses: list[Miss]
    tokens: NotRequired[int]
    """This and the next two are given only for an engine that paid a service for its answers."""
    answers: NotRequired[int]
    illegal: NotRequired[int]
    """How many of those answers held no legal move."""


class SuitePresenter(Presenter[Suite]):
    def answer(self, results: "Results", standings: "Standings") -> Answer:
        """Return the engines' scores. Its `fields` are a `Score` for each, or None until the run ends."""
        folder = results.sources[0].path
        answers, positions = list(stored_answers(folder)), len(self.kind.questions)
        if len(answers) < len(self.run.engines) * positions or not self.kind.is_judged:
            return Answer("This suite is not finished.", printable(f"To go on: {resume_command(folder)}"))
        scores = self._scores(answers)
        most = max(score["right"] for score in scores)
        leaders = listed([score["name"] for score in scores if score["right"] == most])
        best = ", the most of any engine" if any(score["right"] < most for score in scores) else ""
        return Answer(
            f"{leaders} got {most:,} of {counted(positions, 'position')} right{best}.",
            "A move is right if it keeps a win or a draw. This finds mistakes, and is no rating.",
            details=tuple(line for score in scores for line in _first_misses(score)),
            fields=scores,
            table=_table(scores),
        )

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Positions", f"{len(self.kind.questions):,}, from {self.kind.source}"

    def _scores(self, answers: list[GivenAnswer]) -> list[Score]:
        questions, right_moves = self.kind.questions, self.kind.right_moves()
        game = solvable(load_game(self.run.conditions.game), "the answers cannot be judged")
        third = -(-game.width * game.height // len(STAGES))
        stages = [STAGES[min(len(each.moves.split()) // third, len(STAGES) - 1)] for each in questions]
        asked = Counter(stages)
        scores = [
            Score(
                name=engine.name,
                positions=len(questions),
                right=len(questions),
                stages={
                    name: Tally(positions=asked[name], right=asked[name]) for name in STAGES if asked[name]
                },
                misses=[],
            )
            for engine in self.run.engines
        ]
        for engine, at, move, failure, logs in answers:
            for log in logs:
                score = scores[engine]
                score["tokens"] = score.get("tokens", 0) + log.tokens
                score["answers"] = score.get("answers", 0) + log.answers
                score["illegal"] = score.get("illegal", 0) + log.illegal
            held = right_moves[at]
            if move is None or (held and move not in held):
                score, question = scores[engine], questions[at]
                score["right"] -= 1
                score["stages"][stages[at]]["right"] -= 1
                done = f"played {move}" if move else f"failed ({failure})"
                score["misses"].append(
                    Miss(line=question.line, position=question.moves, answer=done, held=held)
                )
        return scores


def stored_answers(folder: Path) -> Iterator[GivenAnswer]:
    """Yield the answers that the suite's run in `folder` holds, by engine and then by position."""
    with RunReader(folder, check=False) as reader:
        yield from reader.answers()


def _table(scores: list[Score]) -> list[list[str]]:
    rows = [["Engine", "Right", "Share", *map(str.capitalize, scores[0]["stages"])]]
    for score in scores:
        tallies: list[Tally] = [score, *score["stages"].values()]
        shares = (percent(tally["right"] / tally["positions"], 1) for tally in tallies)
        rows.append([score["name"], f"{score['right']:,} of {score['positions']:,}", *shares])
    if any(score.get("answers") for score in scores):
        for row, cells in zip(rows, [["Tokens", "Illegal answers"], *map(_paid, scores)], strict=True):
            row += cells
    return rows


def _paid(score: Score) -> list[str]:
    if not (answers := score.get("answers")):
        return ["-", "-"]
    illegal = score["illegal"]
    return [f"{score['tokens']:,}", f"{percent(illegal / answers, 1)} ({illegal:,} of {answers:,})"]


def _first_misses(score: Score) -> Iterator[str]:
    """Yield the lines that tell of an engine's first few misses, with a blank line last, if it has any."""
    if misses := score["misses"]:
        more = " (--json has them all)" if len(misses) > _MISSES_SHOWN else ""
        yield f"{printable(score['name'])} missed {len(misses):,}{more}:"
        for miss in misses[:_MISSES_SHOWN]:
            where = f"line {miss['line']}, after {miss['position'] or 'no move'}"
            advice = f"{name_moves(miss['held'])} would have held" if miss["held"] else "every move loses"
            yield printable(f"  {where}: {miss['answer']}; {advice}", 500)
        yield ""
