"""This module reads the lists of packages that Python projects have, in the forms that they really take."""

import os
import re
import tomllib
from collections.abc import Callable

from arena.bots.base.problems import unfit
from arena.bots.base.sources import text_of
from arena.files import is_within, read_text
from arena.text import printable, quoted

LARGEST_LIST = 100_000
MOST_LISTS = 20
"""A requirements file may include this many others, directly or not."""

_INLINE = re.compile(r"(?m)^# /// script\s*$\n((?:^#.*\n)+?)^# ///\s*$")
_INCLUDES = re.compile(r"(-[rc]|--requirement|--constraint)[ =]*(\S.*)")
_THE_PROJECT_ITSELF = re.compile(r"(?:(?:-e|--editable)[ =]*)?\./?(?:\[.*\])?")
_FROZEN_BY_CONDA = re.compile(r"([\w.-]+) @ file://(/\S+)")
_EDITABLE_WITH_NAME = re.compile(r"(?:-e +|--editable[ =]+)?(\w+\+\w+://[^#\s]+)#egg=([\w.-]+)")


def package_in(line: str) -> str:
    """Return the normalised name of the package that a requirement is for, or "" if the line is not one."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    try:
        return canonicalize_name(Requirement(line).name)
    except (InvalidRequirement, RecursionError):
        return ""


def inline_requirements(source: str, name: str) -> list[str] | None:
    """Return the dependencies in a script's inline metadata, or None if it has none."""
    if not (inline := _INLINE.search(source.replace("\r", ""))):
        return None
    try:
        lines = tomllib.loads(re.sub(r"(?m)^# ?", "", inline[1])).get("dependencies", [])
        return [line for each in lines if (line := str(each).strip())]
    except (ValueError, TypeError, RecursionError) as error:
        raise unfit("packages", f"the script metadata in {name} is not valid TOML: {error}.") from None


def project_requirements(path: str) -> list[str]:
    """Return the dependencies in a `pyproject.toml`, from its standard table or else from Poetry's."""
    try:
        document = tomllib.loads(read_text(path, LARGEST_LIST))
        lines = [each.strip() for each in document.get("project", {}).get("dependencies", [])]
        poetry = document.get("tool", {}).get("poetry", {}).get("dependencies", {})
        return lines or [
            name + _poetry_range(str(value.get("version", "") if isinstance(value, dict) else value))
            for name, value in poetry.items()
            if name != "python" and not (isinstance(value, dict) and value.get("optional"))
        ]
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise unfit("packages", f"its pyproject.toml cannot be read: {printable(str(error), 200)}.") from None


def _poetry_range(text: str) -> str:
    """Write Poetry's range of versions in the standard way, or return "" for any version."""
    if not (found := re.fullmatch(r"([\^~]?) *(\d{1,9}(?:\.\d{1,9})*)", text)):
        return text if re.fullmatch(r"[<>=!~][<>=!~\d.*, ]+", text) else ""
    sign, version = found.groups()
    parts = [int(part) for part in version.split(".")]
    last = len(parts) - 1
    fixed = min(1, last) if sign == "~" else next((place for place, part in enumerate(parts) if part), last)
    bound = ".".join(map(str, [*parts[:fixed], parts[fixed] + 1]))
    return f">={version},<{bound}" if sign else f"=={version}"


def listed_requirements(path: str, folder: str, original: Callable[[str], str]) -> list[str]:
    """Return the lines of a requirements file, with those of the files in `folder` that it includes.

    A file outside `folder` is never read here. Its line is kept, with the path that `original` gives, for
    the installer to follow or, in a sandbox, to refuse.
    """
    lines: list[str] = []
    constraints: list[str] = []
    waiting = [(path, lines)]
    for current, found in waiting:
        for text in read_text(current, LARGEST_LIST).replace("\\\n", " ").split("\n"):
            line = _bare(text)
            if not (includes := _INCLUDES.fullmatch(line)):
                found += [_plain(line)] if line and not _THE_PROJECT_ITSELF.fullmatch(line) else []
                continue
            name, other = includes[2].strip("\"'"), _included(current, includes[2])
            if "://" in name or "\0" in name:
                found.append(line)
            elif not is_within(os.path.realpath(other), os.path.realpath(folder)):
                found.append(f"{includes[1]} {_included(original(current), name)}")
            elif not os.path.isfile(other):
                raise unfit(
                    "packages",
                    f"its {os.path.basename(current)} includes {quoted(name)}, which is not there.",
                )
            elif all(other != each for each, _ in waiting):
                waiting.append((other, constraints if includes[1] in ("-c", "--constraint") else found))
            if len(waiting) > MOST_LISTS + 1:
                raise unfit(
                    "packages", f"its requirements include more than the limit of {MOST_LISTS} files."
                )
    named = set(map(package_in, lines)) - {""}
    return lines + [line for line in constraints if package_in(line) in named]


def lists_from(path: str) -> list[str]:
    """Return a requirements file, if it exists, with the `.txt` files that it includes from its folder."""
    folder, lists = os.path.realpath(os.path.dirname(path)), list(filter(os.path.isfile, [path]))
    for current in lists:
        for text in text_of(current).splitlines():
            if (includes := _INCLUDES.fullmatch(_bare(text))) and "\0" not in text:
                other = _included(current, includes[2])
                is_near = is_within(os.path.realpath(other), folder) and os.path.isfile(other)
                if is_near and other.endswith(".txt") and other not in lists and len(lists) <= MOST_LISTS:
                    lists.append(other)
    return lists


def _bare(text: str) -> str:
    return re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", text).strip()


def _included(including: str, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(including), name.strip("\"'").replace("\\", "/")))


def _plain(line: str) -> str:
    """Return a line of `pip freeze` without what held only on its author's machine."""
    if (frozen := _FROZEN_BY_CONDA.fullmatch(line)) and re.search(r"/work$|conda|/croot/|/ci\w*/", frozen[2]):
        return frozen[1]
    if editable := _EDITABLE_WITH_NAME.fullmatch(line):
        return f"{editable[2]} @ {editable[1]}"
    return line
