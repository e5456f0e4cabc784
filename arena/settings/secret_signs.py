"""This module tells a secret, such as an API key, from an ordinary setting by its name or by the look
of its value.
"""

import os
import re

from arena.model.secrets import REFERENCE, SHORTEST_SECRET

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(r".*(secrets?|passwords?|passwd|passphrase|passcode)|pwd|pin")
_KEY = re.compile(
    r"(api|access|auth|private)?(keys?|token)|credentials?|auth|authorization|bearer|cookie|pass|pat"
)
_OF_A_GAME = re.compile(
    r"sort|order|tie|break|tiebreak|hash|cache|table|search|eval|move|player|first|second"
)
"""Before `key`, `token` or `pass`, these words show that no secret is meant."""
_SURELY_A_CREDENTIAL = re.compile(
    r"api|access|auth|private|secret|passw|passphrase|credential|bearer", re.IGNORECASE
)
_ORDINARY = re.compile(r"[-+]?[0-9.]{1,7}|true|false|none", re.IGNORECASE)
_LOOKS_SECRET = re.compile(
    r"\b(sk[-_]|gh[pousr]_|github_pat_|hf_|xox[a-z]-|AKIA|AIza|eyJ|Bearer )[\w-]{8,}"
    r"|://[^/\s:@]*:[^/\s@]+@"
    r"|(?i:(key|token|secret|password)[\"']?\s*[=:]\s*[\"']?(?=[a-z]*[^a-z&\s\"'}])[^&\s]{6,})"
    r"|\b(?=[A-Za-z]*[0-9][A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{20,}"
)
_NAMED_VALUE = re.compile(r"""([A-Za-z][\w-]{0,99})["']?(?:\s*[=:]\s*| +)(?=["']?([^\s,"'}]+))""")
_LONG_ENOUGH_FOR_A_KEY = 12
_LONGEST_MESSAGE = 20_000


def is_named_as_a_key(name: str, value: str) -> bool:
    """Whether a setting's name says that this value is a key, as in `API_KEY`. `KeyBonus=5` is none."""
    words = [word.lower() for word in _WORD.findall(name)] or [""]
    if len(value) < SHORTEST_SECRET or value.lower() in ("true", "false", "none"):
        return False
    if _PASSWORD.fullmatch(words[-1]):
        return True
    if _ORDINARY.fullmatch(value) or (len(words) > 1 and _OF_A_GAME.fullmatch(words[-2])):
        return False
    named = [word for word in words if _KEY.fullmatch(word) or _PASSWORD.fullmatch(word)]
    return words[-1] in named or (bool(named) and len(value) >= _LONG_ENOUGH_FOR_A_KEY)


def is_surely_a_key(name: str, value: str) -> bool:
    """Whether the value cannot be one that changes how a bot plays, as `Key=centre` could."""
    is_no_word = len(value) >= _LONG_ENOUGH_FOR_A_KEY and not value.replace("_", "").isalpha()
    return is_named_as_a_key(name, value) and (is_no_word or bool(_SURELY_A_CREDENTIAL.search(name)))


def is_secret(name: str, value: str, base: str = "") -> bool:
    """Whether a setting's value must be hidden. A reference, or the path of a key's file, need not be."""
    if REFERENCE.search(value) or not (is_named_as_a_key(name, value) or _LOOKS_SECRET.search(value)):
        return False
    path = os.path.join(base, os.path.expanduser(value))
    return not (os.path.exists(path) or (value.count("/") > 1 and os.path.isdir(os.path.dirname(path))))


def mask_secrets(text: str) -> str:
    """Make what the user wrote safe to quote in a message, though it could not be read."""
    text = text[:_LONGEST_MESSAGE]
    for found in _NAMED_VALUE.finditer(text):
        is_setting = not found[0][len(found[1]) :].isspace() or found.string[: found.start()].endswith("-")
        if is_setting and is_named_as_a_key(found[1], found[2]) and not REFERENCE.search(found[2]):
            text = text.replace(found[2], "…")
    return _LOOKS_SECRET.sub("…", text)
