"""This module reads what a file or project is written in, and which of its functions may pick a move."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from arena.bots.base.calls import Call, declared_in, family_of, is_added_main
from arena.bots.base.purpose import PLAYER_WORDS, is_python_project, own_purpose
from arena.bots.base.sources import OTHER_LANGUAGES, code_of, files_in, language_of, sources_of
from arena.bots.find.unpacking import innermost, unpack_bot
from arena.files.paths import is_archive, suffix_of

MOST_SURVEYED = 2000
"""At most this many of a project's source files are read."""
_TITLES = {
    "python": "Python",
    "java": "Java",
    "cpp": "C++",
    "javascript": "JavaScript",
    "typescript": "TypeScript",
    "rust": "Rust",
}
_PAGES = (".html", ".htm", ".jsx", ".tsx", ".vue")
_NOT_ITS_OWN = re.compile(
    r"(?i)(^|/)(tests?|testing|__tests?__|vendor|third_?party|external|googletest|sdl2?\w*|sfml[^/]*|target"
    r"|wwwroot/lib)/|\.min\.js$"
)
_PICKS = re.compile(
    r"(best|choose|pick|select|decide|compute|calculate|next|ai|bot|computer|cpu)\w*(move|col|action|turn|spot|drop)"
    r"|^(choose|pick|think|decide)|(move|play)_?(ai|bot|computer)"
)
_MAY_PICK = re.compile(
    r"^(get_?)?(move|play|solve|calculate|compute|search|act(ion)?|point)$|find\w*(move|col|spot)"
)
_ONLY_HELPS = re.compile(
    r"^(is|has|can|check|set|print|draw|show|undo|on|handle|update|test)|valid|legal|possible|avail|colou?r|row|human|remaining|position$"
)
_PLAYS = re.compile(
    r"(?i:bot|agent|player|engine|solver|strateg|brain|think)|AI|Ai(?![a-z])|(?<![a-z])ai(?![a-z])"
)


def sources_at(path: str) -> tuple[str, list[str]]:
    """Return the top folder of a file, folder or archive, and its sources without tests and libraries."""
    if is_archive(path) and os.path.isfile(path):
        path = innermost(unpack_bot(path))
    if not os.path.isdir(path):
        return os.path.dirname(path), sources_of(path) if os.path.isfile(path) else []
    files = [each for each in files_in(path) if title_of(each) or suffix_of(each) in _PAGES]
    files = [each for each in files if not _NOT_ITS_OWN.search(os.path.relpath(each, path))][:MOST_SURVEYED]
    return path, [each for each in files if own_purpose(each) != "test" and not is_added_main(each)]


def title_of(path: str) -> str:
    """Return the usual name of a source file's language, or "" if it is a shell script or no source."""
    return _TITLES.get(family_of(path) or language_of(path)) or OTHER_LANGUAGES.get(suffix_of(path), "")


def language_of_player(files: Sequence[str]) -> str:
    """Return the usual name of the language that a project's player, or else most of it, is written in."""
    if is_python_project(files):
        return "Python"
    others = [path for path in files if title_of(path) not in ("", "Python")]
    weights = Counter[str]()
    for path in others:
        weights[title_of(path)] += 1 + 100 * bool(PLAYER_WORDS.search(code_of(path)))
    return max(weights, key=weights.__getitem__, default="")


def likely_calls(files: Sequence[str]) -> list[Call]:
    """List the functions of Java, C, C++ and JavaScript files that may pick a move, the likeliest first."""
    calls = [call for path in files if family_of(path) for call in declared_in(path).calls]
    scores = {
        call: _score_of(call)
        for call in calls
        if call.name not in (call.owner, "main") and "~" not in call.before
    }
    return sorted((call for call in scores if scores[call] >= 4), key=lambda call: -scores[call])


def _score_of(call: Call) -> int:
    name, place = call.name.lower(), f"{call.owner} {os.path.basename(call.path)}"
    score = 8 if _PICKS.search(name) else 6 if PLAYER_WORDS.search(f"{name}(") else 0
    score = score or (3 if _MAY_PICK.search(name) else 0)
    signs = (
        (2, "best" in name),
        (2, _PLAYS.search(place)),
        (3, PLAYER_WORDS.search(place)),
        (1, re.search(r"\b(int|Col\w*|Move|size_t)\b", call.before)),
        (1, re.search(r"(?i)board|grid|state|game|heights", call.parameters)),
        (-2, re.search(r"\b(void|bool|boolean|private)\b", call.before)),
        (-3, re.search(r"(?i)random|human|easy", f"{place} {name}")),
        (-2, own_purpose(call.path) in ("window", "server")),
        (-3, re.search(r"(?i)\balpha\b", call.parameters)),  # It is usually the inside of a search.
        (-6, _ONLY_HELPS.search(name)),
    )
    return (score or -3) + sum(weight for weight, is_there in signs if is_there)
