"""This module runs a whole search: it takes the arena's request, tries the project's calls, and reports."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

from arena.sdk.channel import Pipes
from arena.sdk.loading import restore_old_names
from arena.sdk.search.doubts import is_weighty, rivals_of
from arena.sdk.search.drafting import blank_draft, draft_heading
from arena.sdk.search.file_search import FileSearch, Finding, load_file, merit
from arena.sdk.search.isolation import confine, hasten_clocks, isolated, seconds_used
from arena.sdk.search.positions import WINS
from arena.sdk.search.project import Call, Project
from arena.sdk.search.proving import Examiner, Score

_MOST_CALLS = 24
_GUESSES_BY_PASS = ((0, 70), (70, 400))
"""The first pass gives every call its likeliest guesses. The second is made only if nothing is proven."""
_WITHOUT_ERRORS = """
inner = choose
def choose(*given):
    try: inner(*given)
    except Exception: pass
"""
"""With this appended, an adapter shows which functions it calls even if one of them fails."""
_SECONDS_TO_LOAD = 20
_SECONDS_FOR_AN_ADAPTER = 20


def _examine(project: Project, file: str, adapter: str) -> tuple[Score, list[tuple[str, int]]]:
    """Score an adapter that was given, and list the functions that it calls by their files and first
    lines.
    """
    examiner, called = (
        Examiner(load_file(project, file), seconds_used() + _SECONDS_FOR_AN_ADAPTER),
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
            **self._rivals(proven, findings, calls),
            "unproven": [self._describe(each, calls) for each in findings if not each.score.is_proven],
            "likely": [f"{each.signature} in {each.file}" for each in self._likely[:8]],
            "defined": [each.signature for each in self._public_calls()[:8]],
            "unreadable": {
                name: why for name, why in self._project.unreadable.items() if name in self._request["files"]
            },
            "draft": self._draft(best, calls),
            "is_complete": self._is_complete,
        }

    def _rivals(
        self, proven: Sequence[Finding], findings: Sequence[Finding], calls: Sequence[Call]
    ) -> dict[str, Any]:
        """Return the report's keys on the calls that are not proven, and may be the bot in place of one
        that is.
        """
        if len(proven) != 1 or self._request["function"]:
            return {}
        project, call = self._project, calls[proven[0].call]
        passed = [calls[each.call] for each in findings if each.score.is_proven]
        others = [each for each in calls if each not in passed]
        # A call that needs a package is no mere wrapper, even if it falls back on the proven one.
        blocked = [
            calls[each.call]
            for each in findings
            if each.score.first_fault.missing and project.is_named_as_a_bot(calls[each.call])
        ]
        blocked = [each for each in blocked if each not in project.reached_from(call)]
        rivals = list(dict.fromkeys([*rivals_of(project, call, others), *blocked]))
        is_clear = (
            is_weighty(project, call)
            and not blocked
            and (project.is_used(call) or not any(map(project.is_used, rivals)))
        )
        return {
            "rivals": [self._name_of(each) for each in rivals[:8]],
            "is_contested": bool(rivals) and not is_clear,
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
                    and not (number in best and _is_settled(best[number]))
                }
                seconds = (self._deadline - seconds_used()) / min(len(files) - done, 2)
                self._is_complete &= seconds > 0 or not own
                if own and seconds > 0:
                    favourites = [*(each.key for each in proven), *self._request["favourites"]]
                    for finding in self._find_in(file, own, span, favourites, seconds):
                        earlier = best.setdefault(finding.call, finding)
                        best[finding.call] = max(earlier, finding, key=lambda each: merit(each, favourites))
            if any(each.score.is_proven for each in best.values()):
                break
        return [best[number] for number in sorted(best)]

    def _find_in(
        self, file: str, calls: dict[int, Call], span: tuple[int, int], favourites: list[str], seconds: float
    ) -> list[Finding]:
        loads = isolated(lambda: bool(load_file(self._project, file)), min(_SECONDS_TO_LOAD, seconds))
        if loads.value:
            loads = isolated(
                lambda: FileSearch(self._project, file, seconds).find(calls, span, favourites),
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

    def _name_of(self, call: Call) -> str:
        """Return what the user gives as `function` to choose this call: with its module, if that is
        needed.
        """
        namesakes = [
            each
            for each in self._project.calls
            if each.title == call.title and each.file in self._request["files"]
        ]
        return _dotted(call) if len(namesakes) > 1 else call.title

    def _describe(self, finding: Finding, calls: Sequence[Call]) -> dict[str, Any]:
        call = calls[finding.call]
        return {
            "name": self._name_of(call),
            "signature": call.signature,
            "file": call.file,
            "adapter": finding.adapter,
            "board": finding.key,
            "answer": finding.answer,
            "score": _as_json(finding.score),
            "doubt": finding.doubt,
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
        if best.doubt and not score.faults:
            finding += f" But {best.doubt}."
        if best.score.first_fault.is_late:
            finding = "As it stands, it took too long to be tested."
        return draft_heading(self._likely, finding) + "\n" + best.adapter.partition("\n")[2]


def _dotted(call: Call) -> str:
    return f"{call.file.removesuffix('.py').replace('/', '.')}.{call.title}"


def _is_named(call: Call, name: str) -> bool:
    """Whether the user's `function=` names this call: by its own name, with its class, or with its module."""
    return f".{_dotted(call)}".endswith(f".{name}")


def _is_settled(finding: Finding) -> bool:
    """Whether further guesses cannot help a call: it lacks a package, is too slow, or has answered
    rightly.
    """
    score = finding.score
    return bool(
        score.first_fault.missing or score.first_fault.is_late or score.right >= max(score.asked - 1, 11)
    )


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
