"""This module runs a whole search: it takes the arena's request, tries the project's calls, and reports."""

from __future__ import annotations

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from types import FrameType
from typing import Any, NamedTuple

from arena.sdk.channel import Pipes
from arena.sdk.loading import Submission, restore_old_names
from arena.sdk.own_arena import prefer_own_arena
from arena.sdk.search.boards import boards_for
from arena.sdk.search.discs import likely_values
from arena.sdk.search.drafting import blank_draft, draft_heading
from arena.sdk.search.guesses import Guess, guesses_for, write_adapter
from arena.sdk.search.isolation import Outcome, attempt, confine, hasten_clocks, isolated, seconds_used
from arena.sdk.search.positions import WINS
from arena.sdk.search.project import Call, Project
from arena.sdk.search.proving import Examiner, Score
from arena.sdk.search.scope import Scope

_MOST_CALLS = 24
_GUESSES_BY_PASS = ((0, 70), (70, 400))
"""The first pass gives every call its likeliest guesses. The second is made only if nothing is proven."""
_SAME_CRASHES = 20
"""A board is given up once this many guesses with it have all failed in the same way."""
_SAME_CRASHES_BY_TYPE = 5
"""Fewer are needed if the error says that a value is of the wrong type, which no other discs would mend."""
_MOST_LATE_GUESSES = 2
_MOST_DRAFTS_SCORED = 6
_SECONDS_TO_FINISH_A_PROOF = 15
_WITHOUT_ERRORS = """
inner = choose
def choose(*given):
    try: inner(*given)
    except Exception: pass
"""
"""With this appended, an adapter shows which functions it calls even if one of them fails."""
_SECONDS_TO_LOAD = 20
_SECONDS_FOR_AN_ADAPTER = 20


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


class _FileSearch:
    """This tries the calls of one file, in a process in which only that file has been loaded."""

    def __init__(self, project: Project, file: str, seconds: float) -> None:
        self._deadline = seconds_used() + seconds
        bot = _load(project, file)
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
                if (score := findings[-1].score).is_proven and score.asked - score.right <= 1:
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
        return max(findings, key=lambda each: _merit(each, favourites), default=Finding(number))

    def _finding(self, number: int, guess: Guess, way: str, *, to_the_end: bool) -> Finding:
        adapter = write_adapter(self._scope, guess, f"return {way}")
        return Finding(number, adapter, guess.key, way, self._examiner.score(adapter, to_the_end=to_the_end))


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


def _merit(finding: Finding, favourites: Sequence[str] = ()) -> tuple[bool, bool, bool, int]:
    """Return a sort key that is greater for a better finding.

    A score at the level of chance counts as none.
    """
    score = finding.score
    is_legal = bool(score.asked) and not score.faults
    above_chance = score.right if 2 * score.right > score.asked or score.right >= 10 else 0
    return score.is_proven, is_legal, is_legal and finding.key in favourites, above_chance


def _load(project: Project, file: str) -> Any:
    path = os.path.join(project.root, file)
    prefer_own_arena([os.path.dirname(os.path.realpath(path)), os.path.realpath(project.root)])
    return Submission(path, tolerant=True, root=project.root if project.has_own_folder else "").module()


def _examine(project: Project, file: str, adapter: str) -> tuple[Score, list[tuple[str, int]]]:
    """Score an adapter that was given, and list the functions that it calls by their files and first
    lines.
    """
    examiner, called = (
        Examiner(_load(project, file), seconds_used() + _SECONDS_FOR_AN_ADAPTER),
        list[tuple[str, int]](),
    )

    def spy(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_back and frame.f_back.f_code.co_filename == "adapter.py":
            called.append(
                (os.path.relpath(frame.f_code.co_filename, project.root), frame.f_code.co_firstlineno)
            )

    score = examiner.score(adapter, to_the_end=True)
    if not score.is_proven:
        watched = adapter + _WITHOUT_ERRORS
        sys.setprofile(spy)
        called = examiner.ask(watched, WINS[0], "screen", lambda _: called).value or []
        sys.setprofile(None)
    return score, called


class _Search:
    """This holds one request of the arena, whose keys `arena.bots.adapt.searching.Request` describes."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request, self._deadline = request, seconds_used() + request["seconds"]
        self._project = Project(request["root"], request["project"], has_own_folder=request["has_own_folder"])
        self._likely = self._project.likely_calls(request["files"])
        if name := request["function"]:
            self._likely = [
                each
                for each in self._project.calls
                if each.file in request["files"] and _is_named(each, name)
            ]
        self._is_complete = True

    def report(self) -> dict[str, Any]:
        """Search, and return the report that `arena.bots.adapt.searching.Report` describes."""
        calls, passes, report = self._likely[:_MOST_CALLS], len(_GUESSES_BY_PASS), dict[str, Any]()
        if adapter := self._request["adapter"]:
            given = isolated(
                lambda: _examine(self._project, self._request["main"], adapter), _SECONDS_TO_LOAD
            )
            score, called = given.value or (Score(faults=1, first_fault=given), [])
            report["given"] = _as_json(score)
            if score.is_proven or score.first_fault.is_late:
                return report
            if score.right or score.faults <= score.asked // 2 or not self._request["may_change_call"]:
                calls, passes = self._around(called), 1
        findings = self._find(calls, passes)
        proven = self._separate_bots([each for each in findings if each.score.is_proven], calls)
        # The likeliest call makes the draft, unless another has shown some real play.
        findings.sort(key=lambda each: (-self._promise(each.score, calls[each.call]), each.call))
        best = next(iter(findings), None)
        return report | {
            "proven": [self._describe(each, calls) for each in proven],
            "unproven": [self._describe(each, calls) for each in findings if not each.score.is_proven],
            "likely": [f"{each.signature} in {each.file}" for each in self._likely[:8]],
            "defined": [each.signature for each in self._public_calls()[:8]],
            "unreadable": {
                name: why for name, why in self._project.unreadable.items() if name in self._request["files"]
            },
            "draft": self._draft(best, calls),
            "is_complete": self._is_complete,
        }

    def _promise(self, score: Score, call: Call) -> int:
        """Rank a call that is not proven: 1 if it has shown real play, -1 if it has shown none, and
        else 0.
        """
        if score.right >= 4 and 3 * score.right >= 2 * score.asked and not call.name.startswith("_"):
            return 1
        plays_blindly = score.asked >= 12 and not score.faults and 3 * score.right < score.asked
        return -1 if plays_blindly and not self._project.is_named_as_a_bot(call) else 0

    def _around(self, called: Sequence[tuple[str, int]]) -> list[Call]:
        """List the likely calls that an adapter makes, and those that lead to one: they are the same bot."""
        own = [
            each
            for each in self._likely
            if any(
                file == each.file
                and each.node.lineno - len(each.node.decorator_list) <= line <= each.node.lineno
                for file, line in called
            )
        ]
        callers = [each for each in self._likely if any(self._project.reaches(each, one) for one in own)]
        return [*own, *(each for each in callers if each not in own and self._request["may_change_call"])]

    def _find(self, calls: Sequence[Call], passes: int) -> list[Finding]:
        """Return the best finding for each call that could be tried in the time, in the order of the
        calls.
        """
        best: dict[int, Finding] = {}
        files = list(dict.fromkeys(each.file for each in calls))
        for span in _GUESSES_BY_PASS[:passes]:
            for done, file in enumerate(files):
                proven = [each for each in best.values() if each.score.is_proven]
                own = {
                    number: call
                    for number, call in enumerate(calls)
                    if call.file == file
                    and not any(self._project.reaches(calls[each.call], call) for each in proven)
                    and not (number in best and _is_hopeless(best[number].score))
                }
                seconds = (self._deadline - seconds_used()) / min(len(files) - done, 2)
                self._is_complete &= seconds > 0 or not own
                if own and seconds > 0:
                    favourites = [*(each.key for each in proven), *self._request["favourites"]]
                    for finding in self._find_in(file, own, span, favourites, seconds):
                        earlier = best.setdefault(finding.call, finding)
                        best[finding.call] = max(earlier, finding, key=lambda each: _merit(each, favourites))
            if any(each.score.is_proven for each in best.values()):
                break
        return [best[number] for number in sorted(best)]

    def _find_in(
        self, file: str, calls: dict[int, Call], span: tuple[int, int], favourites: list[str], seconds: float
    ) -> list[Finding]:
        loads = isolated(lambda: bool(_load(self._project, file)), min(_SECONDS_TO_LOAD, seconds))
        if loads.value:
            loads = isolated(
                lambda: _FileSearch(self._project, file, seconds).find(calls, span, favourites),
                seconds + _SECONDS_TO_LOAD,
            )
        if loads.error:
            return [Finding(number, score=Score(faults=1, first_fault=loads)) for number in calls]
        return list(loads.value)

    def _separate_bots(self, proven: Sequence[Finding], calls: Sequence[Call]) -> list[Finding]:
        """Keep one finding for each bot: none that another calls, and none that the project has left
        unused.
        """
        project = self._project

        def is_part(finding: Finding) -> bool:
            call = calls[finding.call]
            callers = [each for each in proven if project.reaches(calls[each.call], call)]
            return any(
                each.call < finding.call or not project.reaches(call, calls[each.call]) for each in callers
            )

        whole = [each for each in proven if not is_part(each)]
        return [each for each in whole if project.is_used(calls[each.call])] or whole

    def _describe(self, finding: Finding, calls: Sequence[Call]) -> dict[str, Any]:
        call = calls[finding.call]
        is_shared = (
            sum(
                each.title == call.title
                for each in self._project.calls
                if each.file in self._request["files"]
            )
            > 1
        )
        return {
            "name": f"{call.file.removesuffix('.py').replace('/', '.')}.{call.title}"
            if is_shared
            else call.title,
            "signature": call.signature,
            "file": call.file,
            "adapter": finding.adapter,
            "board": finding.key,
            "answer": finding.answer,
            "score": _as_json(finding.score),
            "is_likely": self._project.is_named_as_a_bot(call),
        }

    def _public_calls(self) -> list[Call]:
        files = self._request["files"]
        return [each for each in self._project.calls if each.file in files and not each.name.startswith("_")]

    def _draft(self, best: Finding | None, calls: Sequence[Call]) -> str:
        if best is None or not best.adapter:
            call = calls[best.call] if best else next(iter(self._likely), None)
            fault = best.score.first_fault.error if best else ""
            finding = (
                f"Its file could not be loaded: {fault}."
                if fault
                else "No call that picks a move could be tried."
            )
            others = self._likely or self._public_calls()
            return blank_draft(
                draft_heading(others, finding), call.file if call else self._request["main"], call
            )
        score = best.score
        finding = f"As it stands, it is right in {score.right} of {score.asked} test positions."
        if score.faults:
            finding = "As it stands, it does not always give a legal column."
        if score.first_fault.error:
            finding = f"As it stands, it fails: {score.first_fault.error}."
        if best.score.first_fault.is_late:
            finding = "As it stands, it took too long to be tested."
        return draft_heading(self._likely, finding) + "\n" + best.adapter.partition("\n")[2]


def _is_named(call: Call, name: str) -> bool:
    """Whether the user's `function=` names this call, by its own name, its class, or with its module."""
    dotted = f".{call.file.removesuffix('.py').replace('/', '.')}.{call.title}"
    return dotted.endswith(f".{name}")


def _is_hopeless(score: Score) -> bool:
    return bool(score.first_fault.missing or score.first_fault.is_late)


def _as_json(score: Score) -> dict[str, Any]:
    fault = score.first_fault
    return {**score._asdict(), "first_fault": fault.error, "missing": fault.missing, "is_slow": fault.is_late}


def search(request_file: str) -> None:
    """Read one request from a JSON file, and write the report to standard output on one line."""
    with open(request_file, "rb") as file:
        request = json.load(file)
    channel = Pipes()
    with open(os.devnull, "wb") as nothing:  # Some bots print every node of their search.
        os.dup2(nothing.fileno(), 1)
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115 (it lasts as long as the process)
    restore_old_names(b"numpy")
    confine(request["root"])
    hasten_clocks()
    channel.send(json.dumps(_Search(request).report()))
