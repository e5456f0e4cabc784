"""This module tries the guesses for the calls of one file, and keeps the best for each call."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.sdk.loading import Submission
from arena.sdk.own_arena import prefer_own_arena
from arena.sdk.search.boards import boards_for
from arena.sdk.search.discs import likely_values
from arena.sdk.search.doubts import missing_set_up
from arena.sdk.search.guesses import Guess, guesses_for, write_adapter
from arena.sdk.search.isolation import Outcome, attempt, seconds_used
from arena.sdk.search.project import Call, Project
from arena.sdk.search.proving import Examiner, Score
from arena.sdk.search.scope import Scope

_SAME_CRASHES = 20
"""A board is given up once this many guesses with it have all failed in the same way."""
_SAME_CRASHES_BY_TYPE = 5
"""Fewer are needed if the error says that a value is of the wrong type, which no other discs would mend."""
_MOST_LATE_GUESSES = 2
_MOST_DRAFTS_SCORED = 6
_SECONDS_TO_FINISH_A_PROOF = 15


class Finding(NamedTuple):
    """A finding is the best that was made of one call."""

    call: int
    """The call's place in the list of those that were tried."""
    adapter: str = ""
    """The source of the best adapter, or empty if not even a guess could be written."""
    key: str = ""
    """The board that this adapter gives, in words."""
    answer: str = ""
    """The expression by which this adapter reads a column from the call's result."""
    score: Score = Score()
    doubt: str = ""
    """Why this adapter may not play as the project does, whatever its score. It is then never proven."""


class FileSearch:
    """This tries the calls of one file, in a process in which only that file has been loaded."""

    def __init__(self, project: Project, file: str, seconds: float) -> None:
        self._deadline = seconds_used() + seconds
        bot = load_file(project, file)
        self._scope, self._examiner = (
            Scope(project, file, bot),
            Examiner(bot, self._deadline + _SECONDS_TO_FINISH_A_PROOF),
        )
        self._boards = boards_for(self._scope, likely_values(self._scope))

    def find(self, calls: dict[int, Call], span: tuple[int, int], favourites: list[str]) -> list[Finding]:
        """Try the guesses in this `span` of each call's list, apart from calls that a proven one leads to."""
        findings, proven = [], list[Call]()
        for done, (number, call) in enumerate(calls.items()):
            if any(self._scope.project.reaches(each, call) for each in proven):
                continue
            share = (self._deadline - seconds_used()) / min(len(calls) - done, 2)
            listed = attempt(lambda: guesses_for(self._scope, call, self._boards, favourites))  # noqa: B023
            if share > 0 and listed.value:
                findings.append(
                    self._best_of(number, listed.value[slice(*span)], favourites, seconds_used() + share)
                )
                if findings[-1].score.is_proven:
                    proven.append(call)
                    favourites = [findings[-1].key, *favourites]
        return findings

    def _best_of(
        self, number: int, guesses: Sequence[Guess], favourites: Sequence[str], deadline: float
    ) -> Finding:
        """Return the first guess that is proven without a miss, or else the one that did best."""
        findings, running, fault = list[Finding](), list[tuple[Guess, str]](), Outcome()
        crashes, late = dict[str, Counter[str]](), 0
        for guess in guesses:
            its_crashes = crashes.setdefault("".join(guess.board.lines), Counter())
            if _is_a_dead_end(its_crashes):
                continue
            ways, first = self._examiner.screen(write_adapter(self._scope, guess, "return locals()"))
            its_crashes[first.error or ("" if first.value else "no column")] += 1
            fault = first if first.missing or not fault.error else fault
            running += [(guess, way) for way in list(first.value or ())[:2] if first.value[way] in range(7)]
            for way in ways:
                findings.append(self._finding(number, guess, way, to_the_end=False))
                score = findings[-1].score
                if (
                    (score.is_proven or findings[-1].doubt)
                    and score.asked >= 12
                    and score.asked - score.right <= 1
                ):
                    return findings[-1]
            late += first.is_late
            if first.missing or late >= _MOST_LATE_GUESSES or seconds_used() > deadline:
                break
        if not any(each.score.is_proven for each in findings):
            # Nothing shows the right guess now, but one that always plays legally makes the best draft.
            running.sort(key=lambda pair: pair[0].key not in favourites)
            distinct = {(guess.board.words, way): (guess, way) for guess, way in reversed(running)}
            for guess, way in sorted(distinct.values(), key=running.index)[:_MOST_DRAFTS_SCORED]:
                if seconds_used() < deadline:
                    findings.append(self._finding(number, guess, way, to_the_end=True))
        if not findings and guesses:
            guess, way = running[0] if running else (guesses[0], "answer")
            score = Score(faults=0 if running else 1, first_fault=Outcome() if running else fault)
            return Finding(number, write_adapter(self._scope, guess, f"return {way}"), guess.key, way, score)
        return max(findings, key=lambda each: merit(each, favourites), default=Finding(number))

    def _finding(self, number: int, guess: Guess, way: str, *, to_the_end: bool) -> Finding:
        adapter = write_adapter(self._scope, guess, f"return {way}")
        score = self._examiner.score(adapter, to_the_end=to_the_end)
        doubt = self._doubt(guess, way, adapter, score) if score.asked and not score.faults else ""
        return Finding(
            number, adapter, guess.key, way, score._replace(is_proven=score.is_proven and not doubt), doubt
        )

    def _doubt(self, guess: Guess, way: str, adapter: str, score: Score) -> str:
        """Say what this adapter makes up or leaves out, or return "" if it does neither."""
        project, call = self._scope.project, guess.call
        makers = [each for each in project.calls if (each.owner, each.name) == (call.owner, "__init__")]
        read = {word for each in (*project.reached_from(call), *makers) for word in each.mentions}
        if made_up := [name for name in guess.made_up if name in read]:
            return f"the value for its parameter {made_up[0]} is only a guess"
        if stale := [
            name
            for name in guess.board.stale
            if name in {word for each in project.reached_from(call) for word in each.mentions}
        ]:
            return f"its board's {stale[0]} is left as on an empty board"
        if score.is_proven and (unsure := [name for name in guess.unsure if name in read]):
            # If the parameter were the bot's side, the other side in its place would make the bot go wrong.
            swapped = write_adapter(self._scope, guess, f"return {way}", "other")
            if self._examiner.score(swapped).is_proven:
                return f"its parameter {unsure[0]} is given the bot's side, and seems to mean something else"
        return missing_set_up(project, call, adapter)


def _is_a_dead_end(crashes: Counter[str]) -> bool:
    """Whether the guesses with one board have all failed alike, so often that no other is likely to
    differ.
    """
    if len(crashes) != 1 or "" in crashes:
        return False
    [(error, count)] = crashes.items()
    is_of_the_type = re.match(
        r"AttributeError|TypeError: .*(subscriptable|indices|positional|operand)", error
    )
    return count >= (_SAME_CRASHES_BY_TYPE if is_of_the_type else _SAME_CRASHES)


def merit(finding: Finding, favourites: Sequence[str] = ()) -> tuple[bool, bool, bool, float]:
    """Return a sort key that is greater for a better finding.

    A score at the level of chance counts as none.
    """
    score = finding.score
    is_legal = bool(score.asked) and not score.faults
    above_chance = score.right / score.asked if score.right >= 10 else 0
    return score.is_proven, is_legal, is_legal and finding.key in favourites, above_chance


def load_file(project: Project, file: str) -> Any:
    path = os.path.join(project.root, file)
    prefer_own_arena([os.path.dirname(os.path.realpath(path)), os.path.realpath(project.root)])
    return Submission(path, tolerant=True, root=project.root if project.has_own_folder else "").module()
