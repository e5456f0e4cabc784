"""This module tells from a program's source, without running it, what it is for if it is not a bot."""

import ast
import os
import re
from collections.abc import Sequence
from typing import Literal

from arena.bots.base.signs import firm_signs_in
from arena.bots.base.sources import (
    HEADER_SUFFIXES,
    OTHER_LANGUAGES,
    has_main,
    language_of,
    once_a_file,
    sources_of,
    text_of,
)
from arena.files.paths import stem_of, suffix_of
from arena.protocols import ADAPTED, PROTOCOLS
from arena.protocols.base import parsed

Purpose = Literal["", "console game", "window", "server", "web page", "training script", "test"]

_TEST_NAME = re.compile(
    r"(?i:(self|unit|conf)?test(s|ing|er)?([\W_\d].*)?|.*[\W_](tests?|spec))|[Tt]est[A-Z].*|.*[a-z\d]Tests?"
)
_TRAINING_NAME = re.compile(r"(?i:(^|[\W_])(train(ing|er)?|self_?play)($|[\W_\d]))|Train(ing|er)?(?![a-z])")
_COMMENT_LINE = re.compile(r"^[ \t]*(#(?![ \t]*include)|//|/?\*).*", re.MULTILINE)
_MARKS: dict[Purpose, re.Pattern[str]] = {
    "test": re.compile(
        r"^(import|from) (unittest|pytest)\b|\borg\.junit\b|<(gtest|catch2?|doctest)[/.]|^describe\(", re.M
    ),
    "window": re.compile(
        r"\bdisplay\.set_mode\(|\bC?Tk\(\)|\.mainloop\(|\bQApplication\b|\b(arcade|pyglet\.app)\.run\("
        r"|^(import|from) (turtle|kivy|wx)\b|\bGraphWin\(|\bJFrame\b|\bjavafx\.application\b|\bPApplet\b"
        r"|\bRenderWindow\b|\b(SDL_|glfw|glut)CreateWindow|\bInitWindow\(|\bGtk::|\bgtk_init\b|\bWinMain\b"
        r"|\bSystem\.Windows\b|\bUnityEngine\b|\bandroid\.app\b|\b(macroquad|ggez|bevy|eframe|piston\w*)::",
        re.M,
    ),
    "server": re.compile(
        r"\b(Flask|FastAPI|\w*HTTPServer|TCPServer|express|createServer|ServerSocket)\(|\bserve_forever\b"
        r"|\.listen\(|\bSpringApplication\b|\bHttpServer(\.create|::new)|\bNanoHTTPD\b|\bListenAndServe\b"
        r"|\bNestFactory\b|\bTcpListener\b|\bAspNetCore\b|\bplay\.mvc\b|^(import|from) django\b",
        re.M,
    ),
    "web page": re.compile(
        r"\bdocument\.(getElement|querySelector|createElement|addEventListener|body)|\$\(document\)"
        r"|\bwindow\.(onload|addEventListener)|\bcreateCanvas\("
        r"|from [\"'](react(-dom.*)?|vue|@angular/core)[\"']"
        r"|^(import|from) (streamlit|gradio)\b",
        re.M,
    ),
}
_READS_INPUT = re.compile(
    r"\b(raw_)?input\s*\(|\bstdin\b|\bSTDIN|\b(open|read|readSync|readFileSync)\(0\b|\bfileinput\b|\bcin\b"
    r"|\bscanf(_s)?\b|\bgetchar\b|\bSystem\.in\b|\breadline\b|\bReadLine\b|\bos\.Stdin\b|\bprompt\("
)
_PROMPTS = re.compile(r"""\b(raw_)?input\(\s*(f?["'][^"']|[a-z_])|\.question\(|\bprompt\(\s*["'`]""")
_PRINTS = re.compile(r"print|cout|puts|[wW]rite|\.log")
_DEBUGS = re.compile(r"err\b|Error|eprint|\.error|[dD]ebug|\blog\w*\.")
_QUESTION = re.compile(
    r"""["'`][^"'`]*\b(enter|choose|select|pick|your (move|turn)|which col\w*|play again|to play)\b""", re.I
)
_RESULT = re.compile(
    r"""["'`][^"'`]*\b(wins?|won|winner|lose|lost|draw|tie|game over|invalid|turn)\b""", re.I
)
_STARTS_A_BOT = re.compile(r"(?i)(run|main|index|start|bot|launch|engine|play|wrapper)([\W_]?(bot|engine))?")
_LONGEST_WRAPPER = 2000
"""A script with more characters than this does more than to start another program."""
_STARTS_ANOTHER = re.compile(
    r"\b(subprocess|runpy|ctypes|child_process)\b|\bos\.(exec|spawn|system\([\"']\./)"
)
PLAYER_WORDS = re.compile(
    r"(?i)mini_?max|min_?max_?\w*\(|nega_?(max|scout)|alpha_?beta|mcts|monte_?carlo|q_?learn|dqn"
    r"|(best|ai|bot|cpu|computer|choose|pick|select|decide|compute)_?(move|col|action)|def \w*agent\("
)
"""Code that holds a computer player nearly always has one of these words."""
_PAGE_SUFFIXES = (".html", ".htm", ".jsx", ".tsx", ".vue")
_LONGEST_LINE = 400
"""Only this much of each line is read, since a longer one is data or minified code."""


def purpose_of(path: str) -> Purpose:
    """Return what running this source file would do, or "" if it may be a bot that speaks a protocol.

    It is also "" for a library, which does nothing when it is run.
    """
    if suffix_of(path) in (".html", ".htm"):
        return "web page"
    sources = sources_of(path) if language_of(path) and is_entry_point(path) else [path]
    own = own_purpose(path)
    if own != "test" and any(not PROTOCOLS[name].launcher_flags for name in firm_signs_in(sources)):
        return ""
    if own:
        return own
    if _reads_input(path):
        return "console game" if any(map(_prints_a_question, sources)) else ""
    used = set(map(own_purpose, sources[1:]))
    return next((each for each in ("window", "server", "web page", "console game") if each in used), "")


@once_a_file
def own_purpose(path: str) -> Purpose:
    """Return what one source file shows itself to be part of, whatever the files that it uses do."""
    stem, text = os.path.splitext(os.path.basename(path))[0], _lines_of(path)
    if any(not PROTOCOLS[name].launcher_flags for name in firm_signs_in([path])):
        return ""
    reads_input = _reads_input(path)
    asks = reads_input and bool(_PROMPTS.search(text) or _prints_a_question(path))
    if reads_input and not asks and not _MARKS["window"].search(text):
        return ""
    if _TEST_NAME.fullmatch(stem):
        return "test"
    if _TRAINING_NAME.search(stem):
        return "training script"
    marked = (purpose for purpose, marks in _MARKS.items() if marks.search(text))
    return next(marked, "console game" if asks else "")


@once_a_file
def is_entry_point(path: str) -> bool:
    """Return whether running a file would do something, as against only defining things."""
    if language_of(path) != "python":
        return has_main(path)
    acts = (ast.If, ast.While, ast.For, ast.With, ast.Try, ast.Raise)
    return any(
        isinstance(each, acts) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
        for each in parsed(path).body
    )


def reads_like_a_bot(path: str) -> bool:
    """Return whether a program reads its input with no prompt, as one does that speaks a protocol."""
    return has_main(path) and any(map(_reads_input, sources_of(path))) and not purpose_of(path)


def may_speak(path: str) -> bool:
    """Return whether a file may be the main file of a bot that speaks a protocol or has a known shape."""
    if not has_main(path):
        return False
    if firm_signs_in([path]):
        return True
    is_module = language_of(path) in ("javascript", "typescript") and not _reads_input(path)
    if is_module and len(_lines_of(path)) > _LONGEST_WRAPPER and not _STARTS_A_BOT.fullmatch(stem_of(path)):
        return False  # To follow the imports of each of a large project's modules would take minutes.
    if purpose_of(path):
        return False
    language, sources, text = language_of(path), sources_of(path), _lines_of(path)
    if set(firm_signs_in(sources)) - {ADAPTED}:
        return True
    is_wrapper = len(text) < _LONGEST_WRAPPER and bool(_STARTS_ANOTHER.search(text))
    if language == "python":
        is_broken = not parsed(path).body
        return (is_broken or is_entry_point(path)) and (is_wrapper or reads_like_a_bot(path))
    if language in ("javascript", "typescript"):
        return is_wrapper or reads_like_a_bot(path)
    if language in ("shell", "") and text:
        started = [each for each in sources if language_of(each) not in ("shell", "") or not _lines_of(each)]
        is_called_so = _STARTS_A_BOT.fullmatch(os.path.splitext(os.path.basename(path))[0])
        return any(map(may_speak, started)) if started else bool(is_called_so or "while read" in text)
    return True


def speaks_a_protocol(path: str) -> bool:
    """Return whether a source file shows signs of a protocol that is spoken on its input and output."""
    is_code = language_of(path) or suffix_of(path) in (*OTHER_LANGUAGES, *HEADER_SUFFIXES)
    return bool(is_code) and any(not PROTOCOLS[name].launcher_flags for name in firm_signs_in([path]))


def purpose_of_project(files: Sequence[str]) -> Purpose:
    """Return what a project is as a whole, going by the purposes of its source files."""
    found = {"web page" if suffix_of(path) in _PAGE_SUFFIXES else own_purpose(path) for path in files}
    if not found & {"server", "web page"} or not any(language_of(path) == "javascript" for path in files):
        # Generated documentation and reports are pages too.
        found = {own_purpose(path) for path in files if suffix_of(path) not in _PAGE_SUFFIXES} or found
    order: tuple[Purpose, ...] = ("window", "server", "web page", "console game", "training script")
    return next((each for each in order if each in found), "")


def is_plainly_no_bot(files: Sequence[str]) -> bool:
    """Return whether a project is a game or a server, with no source that could speak a protocol."""
    sources = [path for path in files if language_of(path) or suffix_of(path) in HEADER_SUFFIXES]
    if any(speaks_a_protocol(path) or (_reads_input(path) and not own_purpose(path)) for path in sources):
        return False
    return purpose_of_project(sources) not in ("", "training script")


def is_python_project(files: Sequence[str]) -> bool:
    """Return whether a project's player is likely to be in Python, as against its Python being helpers."""
    python = [path for path in files if language_of(path) == "python"]
    others = [
        path
        for path in files
        if language_of(path) not in ("", "python", "shell", "jar") or suffix_of(path) in OTHER_LANGUAGES
    ]
    if not (python and others):
        return bool(python)
    ours, theirs = (sum(map(_holds_a_player, paths[:2000])) for paths in (python, others))
    if not theirs and any(PLAYER_WORDS.search(_lines_of(path)) for path in python):
        return True
    return 2 * ours > theirs if ours or theirs else len(python) >= len(others)


@once_a_file
def _holds_a_player(path: str) -> bool:
    return bool(PLAYER_WORDS.search(_lines_of(path))) and own_purpose(path) not in (
        "test",
        "web page",
        "window",
    )


@once_a_file
def _reads_input(path: str) -> bool:
    if not _READS_INPUT.search(_lines_of(path)):
        return False
    if language_of(path) != "python" or not (tree := parsed(path)).body:
        return True
    # Docstrings speak of a network's input, and files have a `readline` too.
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="input" | "raw_input")) | ast.Name(id="stdin" | "fileinput"):
                return True
            case ast.Attribute(attr="stdin"):
                return True
            case ast.Call(func=ast.Name(id="open") | ast.Attribute(), args=[ast.Constant(value=0), *_]):
                if re.search(r"(open|read)$", ast.unparse(node.func)):
                    return True
    return False


@once_a_file
def _prints_a_question(path: str) -> bool:
    """Return whether a file prints what is meant for a person, such as a question or who has won."""
    lines = [
        line for line in _lines_of(path).splitlines() if _PRINTS.search(line) and not _DEBUGS.search(line)
    ]
    # One remark on the result may be a bot's taunt.
    return any(map(_QUESTION.search, lines)) or len(list(filter(_RESULT.search, lines))) > 1


def _lines_of(path: str) -> str:
    """Return a source file's text without its lines of comment, or "" if the file is binary."""
    if "\0" in (text := text_of(path))[:512]:
        return ""
    return _COMMENT_LINE.sub("", "\n".join(line[:_LONGEST_LINE] for line in text.splitlines()))
