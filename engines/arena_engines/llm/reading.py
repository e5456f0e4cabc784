"""This module reads the move in a model's reply. It never guesses, and never picks one of several."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from arena.sdk import State
from arena_engines.llm.spellings import Spellings, plain

_THOUGHT_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_FINAL = re.compile(
    r"final[ _](?:answer|move)[*_` ]{0,6}(?:(?:is\b[*_ ]{0,4})?[:：=]|is\b|[-—–] |(?P<heading>$))",  # noqa: RUF001
    re.IGNORECASE | re.MULTILINE,
)
_ENCLOSED = re.compile(
    r"\\boxed ?\{((?:[^{}]|\{[^{}]{0,200}\}){0,200})\}|<(?:answer|move)>([^<]{0,200})</(?:answer|move)>",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"(?:(?:so|therefore|thus),? )?((?:(?:my|the) )?(?:best )?(?:answer|move)(?::| is\b).*"
    r"|i(?: will|['’]ll)? (?:play|choose|pick|select|go with|drop|place) .*)",  # noqa: RUF001
    re.IGNORECASE,
)
_NEGATION = re.compile(r"(?:\b(?:not|never|avoid|if|unless|or|either)\b|n't)[^.!:;\n]*$", re.IGNORECASE)
_SECOND_THOUGHT = re.compile(
    r"^\W*(?:or|no|and)\b|\b(?:wait|actually|instead|correction|alternatively|sorry|second thought|better)\b",
    re.IGNORECASE,
)
_JSON_KEYS = ("final_answer", "finalanswer", "answer", "move", "best_move", "action", "column")
_NO_CHOICE = re.compile(r"(?:the|my|<?move>?|\[move\])?\.?(?:,? where .*)?", re.IGNORECASE)
"""This matches the prompt's own example, and the words between two markers of one answer."""
_NEARBY = 2000
"""The characters around an answer that are searched for what would cast doubt on it."""


class Reading(NamedTuple):
    move: str = ""
    fault: str = ""
    """If there is no move, a sentence that tells the model why."""


class _Claim(NamedTuple):
    """A phrase that a reply gives as its answer."""

    phrase: str
    is_doubted: bool = False
    """Whether the words next to it deny it, or offer another."""
    after: str = ""
    may_be_prose: bool = False
    """Whether it only follows a heading, and may lead up to the answer."""


def without_thoughts(text: str) -> tuple[str, str]:
    """Return a reply without its `<think>` blocks, and their text. A block may lack either tag."""
    reply, thoughts, done, is_open = list[str](), list[str](), 0, False
    for tag in _THOUGHT_TAG.finditer(text):
        (thoughts if is_open or tag[1] else reply).append(text[done : tag.start()].strip())
        done, is_open = tag.end(), not tag[1]
    (thoughts if is_open else reply).append(text[done:].strip())
    return "\n".join(reply).strip(), "\n".join(thoughts).strip()


def read_move(reply: str, state: State) -> Reading:
    """Return the legal move that a reply, without its thoughts, gives as its only answer."""
    if not (reply := reply.replace("\r", "").strip()):
        return Reading(fault="The reply was empty.")
    spellings = Spellings(state)
    claims = list(_json_claims(reply, spellings)) or [
        *_enclosed_claims(reply),
        *_final_claims(reply, spellings),
    ]
    if not (claims := list(dict.fromkeys(claims or _closing_claims(reply)))):
        move = spellings.move_in(reply.strip("`\n"), may_explain=False)
        is_alone = move and ("\n" not in reply.strip("`\n") or len(plain(reply).split()) == 1)
        advice = " Write your move in place of the word MOVE." if "MOVE" in reply else ""
        return Reading(move) if is_alone else Reading(fault=f"The reply had no final answer.{advice}")
    moves = {phrase: spellings.move_in(phrase) for phrase in {claim.phrase for claim in claims}}
    if len(found := set(moves.values()) - {""}) > 1:
        return Reading(fault="The reply had final answers that differ.")
    move = min(found, default="")
    for claim in claims:
        is_prose = move and claim.may_be_prose and not spellings.mentions_another(claim.phrase, move)
        if not (moves[claim.phrase] or is_prose):
            return Reading(fault=f'The answer "{plain(claim.phrase[:80])}" is not exactly one legal move.')
    if any(claim.is_doubted for claim in claims) or _is_taken_back(claims[-1].after, move, spellings):
        return Reading(fault="The reply left its final answer in doubt.")
    return Reading(move)


def _final_claims(reply: str, spellings: Spellings) -> Iterator[_Claim]:
    """Yield what follows each `Final answer:`, on its line or else on the next."""
    markers = list(_FINAL.finditer(reply))
    ends = [marker.start() for marker in markers[1:]] + [len(reply)]
    for marker, end in zip(markers, ends, strict=False):
        before = reply[max(marker.start() - 60, 0) : marker.start()].rpartition("\n")[2]
        if marker["heading"] is not None and re.search("[a-z]", before, re.IGNORECASE):
            continue
        lines = reply[marker.end() : min(end, marker.end() + _NEARBY)].split("\n")
        written = (at for at, line in enumerate(lines) if plain(line).strip(":") and not _is_fence(line))
        if (at := next(written, None)) is None:
            continue
        if spellings.move_in(lines[at]) or not _NO_CHOICE.fullmatch(plain(lines[at])):
            is_prose = at > 0 and len(lines[at].split()) > 3
            yield _Claim(lines[at], bool(_NEGATION.search(before)), "\n".join(lines[at + 1 :]), is_prose)


def _is_fence(line: str) -> bool:
    return bool(re.fullmatch(r"\s*(?:```\w*|</?answer>)\s*", line))


def _enclosed_claims(reply: str) -> Iterator[_Claim]:
    """Yield what is in each `\\boxed{}` or `<answer>`."""
    for found in _ENCLOSED.finditer(reply):
        before, after = reply[max(found.start() - 30, 0) : found.start()], reply[found.end() :][:_NEARBY]
        phrase = _FINAL.split(found[1] or found[2] or "")[-1].strip()
        if plain(phrase) != "MOVE":
            yield _Claim(phrase, bool(_NEGATION.search(before)), after)


def _json_claims(reply: str, spellings: Spellings) -> Iterator[_Claim]:
    """Yield the answers in a JSON object that ends the reply, and any that come before it."""
    text = reply.rstrip("`\n ")
    starts = [found.end() - 1 for found in re.finditer(r"(?:^|(?<=: ))\{", text, re.MULTILINE)]
    for start in starts[-20:] if text.endswith("}") else ():
        with suppress(ValueError, RecursionError):
            pairs = json.loads(text[start:], object_pairs_hook=list)
            fields = [(key.lower().replace(" ", "_"), str(value)) for key, value in pairs]
            # In {"type": "pop", "column": "d"} the column is only half of the move.
            has_kind = any(spellings.kinds & {key, value.lower()} for key, value in fields)
            if claims := [_Claim(value, has_kind) for key, value in fields if key in _JSON_KEYS]:
                earlier = text[:start].rstrip().removesuffix("```json")
                has_another = bool(re.search(r'"(?:move|answer|final_answer|column|action)" *:', earlier))
                yield from (*_enclosed_claims(earlier), *_final_claims(earlier, spellings))
                yield from (claim._replace(is_doubted=has_kind or has_another) for claim in claims)
            return


def _closing_claims(reply: str) -> list[_Claim]:
    """Return every sentence such as `I play d` or `Move: d`, provided that the reply ends with one."""
    text = re.sub(r":[*_]*\n+", ": ", reply)
    sentences = [each for line in text.split("\n") for each in re.split(r"(?<=\D[.!]) ", plain(line)) if each]
    choices = [_CHOICE.fullmatch(sentence) for sentence in sentences]
    if not (choices and choices[-1]):
        return []
    return [_Claim(found[1], may_be_prose=found is not choices[-1]) for found in choices if found]


def _is_taken_back(after: str, move: str, spellings: Spellings) -> bool:
    """Return whether the text after the last answer goes on with a list, or turns to another move."""
    lines = [line for line in after.split("\n") if plain(line)]
    if any(spellings.move_in(line.lstrip("-•$,/ ")) not in ("", move) for line in lines):
        return True
    return bool(_SECOND_THOUGHT.search(after)) and spellings.mentions_another(after, move)
