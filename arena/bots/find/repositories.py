"""This module weighs the evidence that the seeming bots of a folder are the parts of one project."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from itertools import combinations

from arena.bots.base.bot_file import BOT_FILE
from arena.bots.base.purpose import own_purpose, reads_like_a_bot
from arena.bots.base.signs import firm_signs_in
from arena.bots.base.sources import OTHER_LANGUAGES, files_in, has_main, language_of, sources_of, text_of
from arena.bots.build.projects import BUILDS
from arena.bots.find.folders import programs_in
from arena.errors import InputError
from arena.files import is_within
from arena.files.paths import is_packed, suffix_of

_MOST_READ = 200
"""At most this many of each subfolder's programs are read."""
_PROJECT_FILES = (*BUILDS, "pom.xml", "build.gradle", "build.gradle.kts", "package.json")
_PROJECT_FILES += ("pyproject.toml", "setup.py")
_OTHER_PROJECT_FILE = re.compile(r".*\.(sln|csproj|vcxproj|sbt|godot|gpr)|build\.(xml|sh|bat)|go\.mod")
_REPOSITORY_FILE = re.compile(r"(?i)readme.*|licen[cs]e.*|copying|\.git(ignore|attributes|hub)?")
_PART_FOLDER = re.compile(
    r"(?i)_*(src|sources?|libs?|include|app|core|common|tests?|testing|docs?|scripts?|tools|utils?|notebooks?"
    r"|(back|front)[-_]?end|client|server|web|static|public|assets|g?ui|build|target|dist|out|crates"
    r"|train(ing)?|examples?|experiments?|analysis|archive|data|models?|performance|bench(marks?)?"
    r"|(flask|django|react|vue|web)[-_]?app)_*"
)
_SCRIPT = re.compile(r"""(?i)<script\b[^<>]{0,200}?\bsrc *= *["']([^"'<>]{1,200})""")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_NAMES_THE_GAME = re.compile(
    r"(?i)conn?ect[-_ ]?(4|four|x|n\b)|(4|four)[-_ ]?in[-_ ]?a|puissance|vier[-_ ]?gew"
)
_TECHNICAL_WORDS = re.compile(
    r"(?i)(ai|bit|c)?(ai|agent|algorithm|alpha(zero|beta)?|and|app|arena|bench(mark)?|beta|board|bot|c|carlo|cli|code|computer|config"
    r"|console|constant|cpp|deep|demo|display|dq[ln]|engine|env|eval(uate|uation)?|expecti|game|general"
    r"|graphic|g?ui|helper|heuristic|human|initial|java|js|learn(ing)?|logic|main|master|manager|mct|menu|mini?max|model"
    r"|monte|native|negamax|net(work)?|neural|nn|node|play(er)?|plot|ppo|pruning|py(thon|game)?|q|random|result"
    r"|rl|rule|run(ner)?|rust|search|self|setting|setup|solver|state|test(ing|er)?|train(ing|er)?|tree|util|v"
    r"|web|with|server|back|front|zero)s?"
)
_DEFINES = re.compile(
    r"\b(?:def|function|fn) +([a-zA-Z]\w*)|\b(?:int|implements|extends) +(\w+) *[({]|^class +(\w+)",
    re.MULTILINE,
)
_MOVES = re.compile(
    r"(?i)(get|find|my)?_?(best|choose|pick|select|get|next|decide|ai|compute)_?(move|action|col(umn)?)"
    r"|move|play|act|choose|pick|think|decide"
)
_NOTEBOOK_AGENT = re.compile(
    r"def (\w+\(obs|\w*agent\w*\(|act\(|(minimax|alpha_?beta)\(board)|%%writefile|serve\("
)

_Programs = Mapping[str, list[str]]
"""This holds the programs in each file or subfolder that seems to be a bot, by its path."""


def is_repository(folder: str, bots: list[str]) -> bool:
    """Return whether a folder is one project, given the files and subfolders in it that seem to be `bots`.

    It is not if two of them are bots by themselves. Otherwise project files decide, then imports, and then
    how many of them could be a person's own work.
    """
    try:
        programs = {path: programs_in(path)[:_MOST_READ] if os.path.isdir(path) else [path] for path in bots}
        if not bots:
            return any(_is_other_code(path) for path in files_in(folder))
    except InputError:
        return False  # A subfolder is too large. Read as several bots, the others can still play.
    if any(os.path.exists(os.path.join(path, mark)) for path in bots for mark in (".git", BOT_FILE)):
        return False
    signed = [path for path, own in programs.items() if not _is_part_folder(path) and _is_signed(path, own)]
    names, has_marks = os.listdir(folder), has_repository_files(folder)
    if has_marks and len(signed) > 1:
        # A project's tests and training scripts define agents too, as opponents for its own player.
        linked = _linked(folder, programs)
        signed = [path for path in signed if not (path in linked and _is_tooling(path))]
    if len(signed) > 1:
        return False
    if any(name in _PROJECT_FILES for name in names) or _one_uses_the_rest(folder, programs):
        return True
    if signed and ".git" in names and len(programs_in(folder)) > 1:
        return True
    if not signed and (any(map(_OTHER_PROJECT_FILE.fullmatch, names)) or _is_one_page(folder, bots)):
        return True
    whole = {*signed, *(path for path, own in programs.items() if _may_be_whole(path, own))}
    if len(whole) > 1:
        return False
    if len(bots) == 1:
        if os.path.isdir(only := bots[0]):
            return _is_part_folder(only) or (has_marks and _is_technical(only))
        return not whole and (has_marks or _is_technical(only) or any(map(_is_other_code, names)))
    if _are_peers(programs):
        return False
    linked = _linked(folder, programs)
    own_work = [path for path in bots if not (_is_part(path) or (path in linked and path not in whole))]
    if has_marks:
        own_work = _without_variants(own_work)
    if whole:
        return set(own_work) <= whole and bool(has_marks or linked)
    is_one_work = len(own_work) <= 1 or any(map(_is_part_folder, bots))
    return is_one_work and (has_marks or bool(linked) or len(own_work) < len(bots) - 1)


def has_repository_files(folder: str) -> bool:
    """Return whether a folder has a file that repositories have, such as a README or a licence."""
    return any(map(_REPOSITORY_FILE.fullmatch, os.listdir(folder)))


def _is_tooling(path: str) -> bool:
    return os.path.isfile(path) and own_purpose(path) in ("test", "training script")


def _is_other_code(path: str) -> bool:
    """Return whether a file is code that cannot be a bot by itself, such as a page or a header."""
    return suffix_of(path) in (*OTHER_LANGUAGES, ".html", ".h", ".hpp", ".jsx", ".tsx", ".vue", ".ipynb")


def _is_part_folder(path: str) -> bool:
    name = _NAMES_THE_GAME.sub("", os.path.basename(path)).strip("- ")
    return os.path.isdir(path) and bool(_PART_FOLDER.fullmatch(name))


def _is_one_page(folder: str, bots: list[str]) -> bool:
    """Return whether the folder's index.html runs any of the seeming bots as a script of its own."""
    page = os.path.join(folder, "index.html")
    scripts = _SCRIPT.findall(text_of(page)) if os.path.isfile(page) else []
    return any(os.path.normpath(os.path.join(folder, script)) in bots for script in scripts)


def _is_signed(path: str, programs: list[str]) -> bool:
    if suffix_of(path) == ".ipynb":
        return bool(_NOTEBOOK_AGENT.search(text_of(path)))
    return is_packed(path) or any(firm_signs_in([each]) for each in programs)


def _may_be_whole(path: str, programs: list[str]) -> bool:
    """Return whether a file or subfolder with no sign of a protocol may still speak one."""
    if _is_part_folder(path) or suffix_of(path) == ".ipynb" or (os.path.isfile(path) and own_purpose(path)):
        return False
    if _is_technical(path) and any(own_purpose(each) not in ("", "test") for each in programs):
        return False
    if not programs:
        return True  # It holds only archives or notebooks, or cannot be read.
    if all(language_of(each) in ("", "jar") for each in programs):
        return True
    return any(language_of(each) == "shell" and "read " in text_of(each) for each in programs) or any(
        language_of(each) != "shell" and reads_like_a_bot(each) for each in programs
    )


def _one_uses_the_rest(folder: str, programs: _Programs) -> bool:
    for path, own in programs.items():
        outside = _used_outside(folder, path, own)
        if outside and all(
            other == path or any(is_within(part, other) for part in outside) for other in programs
        ):
            return True
    return False


def _used_outside(folder: str, path: str, programs: list[str]) -> list[str]:
    """List the files elsewhere in `folder` that the `programs` of its file or subfolder `path` use."""
    used = {part for main in filter(has_main, programs) for part in sources_of(main)[1:]}
    return [part for part in used if is_within(part, folder) and not is_within(part, path)]


def _linked(folder: str, programs: _Programs) -> set[str]:
    """Return the seeming bots that use a file elsewhere in the folder, or hold one that another uses."""
    uses = {path: _used_outside(folder, path, own) for path, own in programs.items()}
    used = {os.path.relpath(part, folder).split(os.sep)[0] for parts in uses.values() for part in parts}
    return {path for path in programs if uses[path] or os.path.basename(path) in used}


def _are_peers(programs: _Programs) -> bool:
    """Return whether the seeming bots answer one assignment, in that they define the same thing."""
    anything, moves = Counter[str](), Counter[tuple[str, str]]()
    for path, own in programs.items():
        if _is_part_folder(path):
            continue
        names = {
            (os.path.relpath(each, path), "".join(name), purpose)
            for each in own
            if (purpose := own_purpose(each)) not in ("test", "training script")
            for name in _DEFINES.findall(text_of(each))
        }
        moves.update(
            {(file, name) for file, name, purpose in names if not purpose and _MOVES.fullmatch(name)}
        )
        if not _is_technical(path):
            anything.update({name for _, name, _ in names} - {"main"})
    if (movers := max(moves.values(), default=0)) > 1 and 2 * movers >= len(programs):
        return True
    named = _without_variants([path for path in programs if not _is_part(path)])
    most = min(max(anything.values(), default=0), len(named))
    return most > 1 and 2 * most > len(named)


def _is_technical(path: str) -> bool:
    """Return whether a name says only what the code does, and so cannot be that of a person or a team."""
    rest = _WORD.findall(_NAMES_THE_GAME.sub(" game ", _stem_of(path)))
    return bool(rest) and all(map(_TECHNICAL_WORDS.fullmatch, rest))


def _stem_of(path: str) -> str:
    return os.path.basename(path if os.path.isdir(path) else os.path.splitext(path)[0])


def _is_part(path: str) -> bool:
    if os.path.isdir(path):
        return _is_part_folder(path) or _is_technical(path)
    return _is_technical(path) or _is_tooling(path)


def _without_variants(paths: list[str]) -> list[str]:
    """Drop each path whose name is another's with more words, such as `NoPruningAgent` for `PruningAgent`."""
    words = {path: set(_WORD.findall(_stem_of(path))) for path in paths[:_MOST_READ]}
    longer = {
        max(pair, key=lambda path: len(words[path]))
        for pair in combinations(words, 2)
        if min(len(words[path]) for path in pair) > 1
        and (words[pair[0]] < words[pair[1]] or words[pair[1]] < words[pair[0]])
    }
    return [path for path in paths if path not in longer]
