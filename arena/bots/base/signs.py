"""This module tells from a bot's files, without running them, which protocols it may speak."""

import re
from collections.abc import Sequence

from arena.protocols import ADAPTED, PROTOCOLS
from arena.protocols.base import Code

_READS_INPUT = re.compile(rb"\binput\s*\(|\bstdin\b|\bopen\(0\b|\bfileinput\b")


def signs_in(files: Sequence[str]) -> list[str]:
    """Return the names of the protocols of which the files show signs. Give the main file first."""
    code = Code(files)
    return [name for name, protocol in PROTOCOLS.items() if protocol.has_signs(code)]


def certain_protocol(files: Sequence[str]) -> str:
    """Return the name of the protocol if the files leave no doubt about it, and otherwise ""."""
    signs = signs_in(files)
    if ADAPTED in signs and all(PROTOCOLS[name].launcher_flags for name in signs):
        # A helper of a Kaggle agent may be called minimax. A course's game reads the keyboard.
        is_agent = len(signs) > 1 and re.search(
            rb"\.(mark|inarow)\b|[\"'](mark|inarow)[\"']", Code(files).text
        )
        if not is_agent:
            return ADAPTED
    if len(signs := [name for name in signs if name != ADAPTED]) != 1:
        return ""
    # A bot that is called as a function has no need to read its input, so one that does may speak anything.
    return "" if PROTOCOLS[signs[0]].launcher_flags and _READS_INPUT.search(Code(files).text) else signs[0]
