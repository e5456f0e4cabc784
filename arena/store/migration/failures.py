"""Formats 1 to 3 kept a bot's failure, and two facts about handed-in work, only as English sentences.

This module reads those sentences back into values. It is the only code that depends on their wording.
"""

import re

from msgspec import structs

from arena.model import Evidence, Unranked
from arena.model.people import Enrolment, Work
from arena.model.problem import Advice, Problem
from arena.model.unranked import NOTHING_HANDED_IN

_FLAGS = "adapter|build|game|hang|install|memory|movetime|startup|with"
_FOR_THE_HOST = re.compile(rf"(?<![\w-])(?:--(?:{_FLAGS})\b|:\w+=|write \w+: )", re.IGNORECASE)
_OWN_WORDS = re.compile(r"`(?!arena )[^`]*`|\(\w*(?:Error|Exception|error)\b.*\)(?=\.)")
"""This matches a build's command or the bot's own error, either of which may hold what looks like a flag."""
_SENTENCE = re.compile(r"\S.*?(?:[.?!](?= [A-Z])|$)")
_WITH_A_DOUBT = re.compile(r"(has no bot\.|has no submission that is surely theirs\.) (.*)", re.DOTALL)
_SECTION = re.compile(r"^  (\S[^:\n]*):(?: (.*))?((?:\n(?!  \S).*)*)", re.MULTILINE)
"""This matches a heading of the evidence, any text on its line, and the lines indented below it."""
_WHEN_RUN = "\n  Run as a program, it "
_BY_THE_STARTER = "by the starter code's file"
_UNORDERED = "Two downloads hold different work of theirs, and nothing shows which is the later."


def upgrade_unranked(bot: Unranked) -> Unranked:
    """Return a bot that could not take part, with the `problem` that its stored `reason` describes."""
    return structs.replace(bot, problem=_problem_in(bot.reason))


def upgrade_enrolment(enrolment: Enrolment) -> Enrolment:
    """Return a class of format 3 with each `is_unordered` and `by_starter` set from the stored sentences."""
    works, replaced = (tuple(map(_upgrade_work, each)) for each in (enrolment.works, enrolment.replaced))
    return structs.replace(enrolment, works=works, replaced=replaced)


def _upgrade_work(work: Work) -> Work:
    files = (structs.replace(file, by_starter=file.reason == _BY_THE_STARTER) for file in work.files)
    return structs.replace(work, files=tuple(files), is_unordered=_UNORDERED in work.doubt)


def _problem_in(reason: str) -> Problem:
    if reason == "handed in nothing.":
        return NOTHING_HANDED_IN
    if doubted := _WITH_A_DOUBT.fullmatch(reason):  # A doubt can name classmates.
        return Problem("unknown", doubted[1], (Advice(doubted[2]),))
    reason, _, when_run = reason.partition(_WHEN_RUN)
    headline, _, details = reason.partition("\n")
    sections = _SECTION.findall(details)
    values = {title: value for title, value, _ in sections}
    lines = {
        title: tuple(line.removeprefix("    ") for line in body.split("\n")[1:])
        for title, _, body in sections
    }
    tool = next((title for title in lines if title.endswith(" says")), "")
    return Problem(
        "unknown",
        *_summary_and_advice(headline),
        Evidence(lines.get("Last lines", ()), "\n".join(lines.get("stderr", ()))),
        command=values.get("Command", ""),
        folder=values.get("Folder", ""),
        tool=tool.removesuffix(" says"),
        tool_output=lines.get(tool, ()),
        when_run=_problem_in(when_run) if when_run else None,
    )


def _summary_and_advice(headline: str) -> tuple[str, tuple[str | Advice, ...]]:
    """Split a first line into sentences, and keep for the host each one that names a flag or a setting.

    If the first sentence names one, its last clause becomes a sentence of its own for the host.
    """
    masked = _OWN_WORDS.sub(lambda found: "x" * len(found[0]), headline)
    summary, advice = "", list[str | Advice]()
    for sentence in _SENTENCE.finditer(masked):
        start, end = sentence.span()
        text, flag = headline[start:end], _FOR_THE_HOST.search(masked, start, end)
        if summary:
            advice.append(Advice(text) if flag else text)
        elif not flag:
            summary = text
        elif (cut := max(masked.rfind(mark, start, flag.start()) for mark in (": ", "; ", ", "))) > 0:
            summary, clause = f"{headline[start:cut]}.", headline[cut + 2 : end]
            advice.append(Advice(clause[0].upper() + clause[1:]))
        else:
            summary = "could not be started as it is."
            advice.append(Advice(f"It {text}"))
    return summary, tuple(advice)
