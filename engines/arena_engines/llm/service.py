"""One call of a chat completions service. Whatever is not the model's own doing is an `UnavailableError`."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from arena.sdk import UnavailableError
from arena_engines.llm.lean_import import put_off_types
from arena_engines.llm.masking import masked

Message = dict[str, str]
_SECONDS_TO_CONNECT = 10.0
_CHARACTERS_A_TOKEN = 4
_LONGEST_DETAIL = 200
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
"""These values of `finish_reason` mean that the service, and not the model, ended the reply."""
_CAUSES = {
    400: "the request or one of its settings was refused",
    401: "the key was refused",
    402: "the account has no credit",
    403: "the key is not allowed to do this",
    404: "there is no such model, or the url is wrong",
    422: "the request or one of its settings was refused",
    429: "a rate limit or a quota was reached",
}


class BusyError(UnavailableError):
    """The service is overloaded or has failed, which may soon pass."""


class Completion(NamedTuple):
    reply: str
    reasoning: str
    """The reasoning that came in a field of its own."""
    is_cut_off: bool
    is_refusal: bool
    tokens: int
    is_estimate: bool
    """Whether the service gave no count of tokens."""


class Service:
    """A model at one address, with the settings that go with every request."""

    def __init__(self, url: str, key: str, settings: Mapping[str, Any]) -> None:
        # The client takes a key, an address, headers and more from these, some of them as it is imported.
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "AZURE_OPENAI_"))]:
            del os.environ[name]
        put_off_types()
        import openai

        self._key, self._settings, address = key, settings, urlsplit(url)
        self._host = address.netloc.rpartition("@")[2]
        self._client = openai.OpenAI(
            api_key=key or "none",
            base_url=url,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_SECONDS_TO_CONNECT),
            # A proxy could read the key in plain http. With https it only relays what is encrypted.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=address.scheme == "https"
            ),
        )

    def complete(self, messages: Sequence[Message]) -> Completion:
        """Return the model's next reply, with no trace of the key in it."""
        content, billed = self._post({**self._settings, "messages": list(messages)}), 0
        try:
            body = json.loads(content)
            billed = _tokens(body.get("usage"))
            if body.get("error") or body.get("object") == "error":
                raise BusyError(f"{self._host} reported an error{self._detail(content)}", tokens=billed)
            choice = body["choices"][0]
            if choice.get("error") or choice.get("finish_reason") in _BROKEN_OFF:
                detail = self._detail(json.dumps(choice))
                raise BusyError(f"{self._host} broke off its reply{detail}", tokens=billed)
            found = _completion(choice, body.get("usage"), messages)
            if not (found.reply or found.is_refusal or choice.get("finish_reason")):
                raise BusyError(f"{self._host} sent an empty reply that the model never ended", tokens=billed)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reason = f"{self._host} sent no chat completion{self._detail(content)}"
            raise UnavailableError(reason, tokens=billed) from None
        reply, reasoning = (masked(text, self._key, is_reply=True) for text in (found.reply, found.reasoning))
        return found._replace(reply=reply, reasoning=reasoning)

    def _post(self, request: Mapping[str, Any]) -> str:
        import openai

        try:
            # The client's typed call takes far longer to import, and does not check the reply's shape either.
            return self._client.post("/chat/completions", body=request, cast_to=bytes).decode(
                errors="replace"
            )
        except openai.APIStatusError as error:
            status, response = error.status_code, error.response
            kind = BusyError if status in (408, 429) or status >= 500 else UnavailableError
            reason = f"{self._host} answered {status}, so {self._cause(status)}"
            detail = response.headers.get("location", "") if status < 400 else response.text
            raise kind(reason + self._detail(detail), _seconds_to_wait(response.headers)) from None
        except Exception as error:  # Which errors of its transport the client wraps depends on its release.
            cause = error.__cause__ or error
            detail = self._detail(str(cause) or type(cause).__name__)
            raise UnavailableError(f"the connection to {self._host} failed{detail}") from None

    def _cause(self, status: int) -> str:
        if status in (401, 403) and not self._key:
            return "it needs a key, whose variable you name with key_env="
        if status < 400:
            return "it redirects, which is never followed"
        return _CAUSES.get(status, "the service failed" if status >= 500 else "the request was refused")

    def _detail(self, text: str) -> str:
        """Return the service's own words for an error, briefly and in brackets, if it has any."""
        with suppress(ValueError, RecursionError):
            said = json.loads(text)
            said = said[0] if isinstance(said, list) and said else said
            for field in ("error", "detail", "message"):
                said = said.get(field) or said if isinstance(said, dict) else said
            text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
        text = " ".join(masked(text, self._key).split())
        return f" ({text[:_LONGEST_DETAIL]}{'…' if len(text) > _LONGEST_DETAIL else ''})" if text else ""


def _completion(choice: Any, usage: Any, messages: Sequence[Message]) -> Completion:
    message, ending = choice["message"], choice.get("finish_reason")
    content, refusal = message.get("content"), _text(message.get("refusal"))
    fields = [message.get("reasoning_content"), message.get("reasoning")]
    if isinstance(content, list):
        fields += [part.get("thinking") for part in content]
    reasoning = next((_text(each) for each in fields if each and isinstance(each, str | list)), "")
    reply = _text(content) or refusal
    characters = len(reply) + len(reasoning) + sum(len(each["content"]) for each in messages)
    tokens = _tokens(usage)
    return Completion(
        reply,
        reasoning,
        is_cut_off=ending == "length",
        is_refusal=bool(refusal) or ending == "content_filter",
        tokens=tokens or characters // _CHARACTERS_A_TOKEN + 1,
        is_estimate=not tokens,
    )


def _text(content: Any) -> str:
    """Return the text of a message's field, which may be null or a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    if not isinstance(content, str | None):
        raise TypeError
    return content or ""


def _tokens(usage: Any) -> int:
    """Return the tokens that the service counted, with those of reasoning, or 0 if it counted none."""
    fields = usage if isinstance(usage, dict) else {}
    total, prompt, completion, given, made = (
        int(count) if isinstance(count := fields.get(name), int | float) and 0 < count < 10**10 else 0
        for name in ("total_tokens", "prompt_tokens", "completion_tokens", "input_tokens", "output_tokens")
    )
    return max(total, prompt + completion, given + made)


def _seconds_to_wait(headers: Mapping[str, str]) -> float:
    """Return the seconds that `Retry-After` asks for, as a number or as a date, or 0."""
    given = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(given).timestamp() - time())
    return 0.0
