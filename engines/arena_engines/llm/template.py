"""A prompt is a template, in which a word in double braces stands for a part of the game or the position."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

PLACEHOLDERS = ("game", "rules", "notation", "player", "board", "history", "legal_moves", "labels")
# LaTeX has double braces too, as in \boxed{{d}}, but there they follow a command or a sign.
_PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z][\w -]{1,40}?) *\}\}")
_LATEX = re.compile(r"(?:\\[A-Za-z]+|[}^_])$")
_SINGLE_BRACES = re.compile(rf"(?<!\{{)\{{({'|'.join(PLACEHOLDERS)})\}}")


def fault_in(template: str) -> str:
    """Return what is wrong with a template, starting with its line if it has one, or "" if nothing is."""
    for number, line in enumerate(template.split("\n"), 1):
        for found in (*_PLACEHOLDER.finditer(line), *_SINGLE_BRACES.finditer(line)):
            is_known = found[1] in PLACEHOLDERS and found.re is _PLACEHOLDER
            if not (is_known or _LATEX.search(line[max(found.start() - 40, 0) : found.start()])):
                names = get_close_matches(found[1].lower(), PLACEHOLDERS, 1) or PLACEHOLDERS
                known = ", ".join(f"{{{{{name}}}}}" for name in names)
                advice = f"Did you mean {known}?" if len(names) == 1 else f"There are {known}."
                return f"line {number}: {found[0]} is not a placeholder. {advice}"
    if "\0" in template:
        return "the prompt is not text."
    if not {"board", "history"} & set(_PLACEHOLDER.findall(template)):
        return "the prompt does not show the position. Put {{board}} or {{history}} in it."
    return ""


def filled(template: str, values: Mapping[str, str]) -> str:
    """Return the template with its placeholders replaced. A line with only an empty one is left out."""
    lines = (
        (_PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), line), line)
        for line in template.strip().splitlines()
    )
    return "\n".join(text for text, line in lines if text or not line)
