"""The conversation about one move: ask, read the reply, and ask again if it held no legal move."""

import os
from collections.abc import Mapping
from functools import partial
from time import sleep
from typing import Any, NamedTuple

from arena.sdk import State, Turn, UnavailableError
from arena.sdk.turn import LONGEST_ANSWER
from arena.text import without_middle
from arena_engines import KEY_VARIABLE, PROMPT_VARIABLE
from arena_engines.llm.options import settings_in
from arena_engines.llm.prompt import DEFAULT_PROMPT, prompt_for, second_prompt, trial_prompt
from arena_engines.llm.reading import Reading, read_move, without_thoughts
from arena_engines.llm.service import BusyError, Message, Service

_TRIAL_PAUSES = (0.25, 0.5, 1.0)
_LONGEST_TRIAL_PAUSE = 5.0
_LONGEST_QUOTE = 2000
"""Only so much of a reply goes back to the model, which may else be asked more than its context holds."""
_ROOM_FOR_TEXT = LONGEST_ANSWER - 2000
_SEPARATOR = "\x1e"


class _Answer(NamedTuple):
    """This is what is kept of a reply. It holds the reading, since a long reply is kept only in part."""

    move: str
    fault: str
    note: str
    reasoning: str
    reply: str


class Player:
    def __init__(self) -> None:
        self._service: Service | None = None
        self._lack = ""
        """Why there is no service."""
        self._template = os.environ.get(PROMPT_VARIABLE) or DEFAULT_PROMPT

    def load(self, options: Mapping[str, Any]) -> None:
        """Make the client, which takes too long to be done on the clock."""
        key, self._service = os.environ.get(KEY_VARIABLE, "").strip(), None
        if not (options["model"] and options["url"]):
            self._lack = "the options model and url must be set"
        elif not (key.isascii() and key.isprintable()):
            self._lack = "the key has a line break or another character that cannot be sent"
        else:
            try:
                self._service = Service(options["url"], key, settings_in(options))
            except Exception as error:  # A bad address, proxy or file of certificates each has its own class.
                self._lack = f"the client could not be set up ({type(error).__name__}: {error})"

    def choose(self, state: State, turn: Turn) -> str:
        """Return the model's move, or words that say why there is none, with which the engine forfeits."""
        if not (service := self._service):
            raise UnavailableError(self._lack)
        messages = [{"role": "user", "content": prompt_for(state, self._template)}]
        if turn.is_trial:
            return _try_out(service, state)
        tries = turn.options["tries"]
        for number in range(1, tries + 1):
            answer = _Answer(*turn.paid_for(partial(_ask, service, messages, state)).split(_SEPARATOR))
            turn.log(_log_of(answer, number, tries))
            if answer.move:
                return answer.move
            turn.count_illegal()
            # Some services refuse a message that is empty.
            quote = without_middle(answer.reply, _LONGEST_QUOTE) or "(no reply)"
            messages.append({"role": "assistant", "content": quote})
            messages.append({"role": "user", "content": second_prompt(state, answer.fault)})
        return f"no legal move in {tries} {'try' if tries == 1 else 'tries'}"


def _try_out(service: Service, state: State) -> str:
    """Make one small request, so that a bad key, model, address or setting is found before play."""
    move = state.legal_moves()[0]
    messages = [{"role": "user", "content": trial_prompt(move)}]
    for pause in _TRIAL_PAUSES:
        try:
            service.complete(messages)
        except BusyError as error:
            sleep(min(max(pause, error.retry_seconds), _LONGEST_TRIAL_PAUSE))
        else:
            return move
    service.complete(messages)
    return move


def _ask(service: Service, messages: list[Message], state: State) -> tuple[str, int]:
    """Return the next `_Answer` as one text, and its tokens."""
    completion = service.complete(messages)
    reply, thoughts = without_thoughts(completion.reply)
    if completion.is_cut_off:
        reading = Reading(fault="The reply was cut off at the limit on its length, so it must be shorter.")
    elif completion.is_refusal:
        reading = Reading(fault="The reply was a refusal.")
    else:
        reading = read_move(reply, state)
    reasoning = "\n".join(filter(None, [completion.reasoning.strip(), thoughts]))
    reply = without_middle(reply, max(_ROOM_FOR_TEXT - len(reasoning), _ROOM_FOR_TEXT // 2))
    note = (
        f"The service counted no tokens, so {completion.tokens:,} is an estimate."
        if completion.is_estimate
        else ""
    )
    answer = _Answer(*reading, note, without_middle(reasoning, _ROOM_FOR_TEXT - len(reply)), reply)
    return _SEPARATOR.join(part.replace(_SEPARATOR, " ") for part in answer), completion.tokens


def _log_of(answer: _Answer, number: int, tries: int) -> str:
    lines = [f"\n[Try {number} of {tries}]"] if number > 1 else []
    lines += ["[Reasoning]", answer.reasoning, "[Reply]"] if answer.reasoning else []
    lines += [answer.reply, *(f"[{remark}]" for remark in (answer.fault, answer.note) if remark)]
    return "\n".join(filter(None, lines))
