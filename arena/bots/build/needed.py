"""This module picks the files that an added main needs, so that a project's window and tests stay unbuilt."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from arena.bots.base.calls import declared_in
from arena.bots.base.purpose import own_purpose
from arena.bots.base.sources import code_of, included_by, java_package, language_of

_UNDEFINED = re.compile(
    r"""(?:undefined reference to|undefined symbol:|^ +") ?[`'‘]?_?(?:(vtable|typeinfo) for )?([\w:~]+)""",  # noqa: RUF001
    re.MULTILINE,
)


def java_needed(main: str, files: Sequence[str]) -> list[str]:
    """Return `main`, followed by the Java files that define the types which it uses, directly or not.

    Types are found by their declarations, since a project's folders often do not match its packages.
    """
    homes = defaultdict[str, list[str]](list)
    for path in files:
        if language_of(path) == "java" and path != main:
            for name in declared_in(path).types:
                homes[name].append(path)
    packages = {path: java_package(path)[0] for path in {main}.union(*homes.values())}
    found = [main]
    for source in found:
        code = code_of(source)
        for name in sorted(homes.keys() & set(re.findall(r"\w+", code)) - declared_in(source).types.keys()):
            visible = [
                path
                for path in homes[name]
                if packages[path] == packages[source]
                or (packages[path] and any(f"{packages[path]}.{each}" in code for each in (name, "*")))
            ]
            # If two are left, the compiler refuses both, which is better than to play the wrong one.
            beside = [path for path in visible if os.path.dirname(path) == os.path.dirname(source)]
            found += [path for path in (source != main and beside) or visible if path not in found]
    return found


def units_defining(message: str, files: Sequence[str], linked: Collection[str]) -> list[str]:
    """Return the C and C++ sources, besides those `linked`, that define what a linker's message misses."""
    included = list(linked)
    for source in included:
        included += [path for path in included_by(source) if path not in included]
    stems = {_stem_of(path) for path in included}
    units = {
        path: code_of(path)
        for path in files
        if language_of(path) in ("c", "cpp") and path not in included and own_purpose(path) != "test"
    }
    found = set[str]()
    for is_class, symbol in set(_UNDEFINED.findall(message)):
        owner, name = (symbol.rpartition("::")[2], "") if is_class else ["", *symbol.split("::")][-2:]
        having = [path for path, code in units.items() if _defines(path, code, owner, name)]
        found.update([path for path in having if _stem_of(path) in stems] or having)
    return sorted(found)


def _defines(path: str, code: str, owner: str, name: str) -> bool:
    calls = declared_in(path).calls
    if any(call.owner == owner and name in (call.name, "", "operator", f"~{owner}") for call in calls):
        return True
    is_in_scope = not owner or re.search(rf"\bnamespace\s+(\w+::)*{owner}\b", code)
    if is_in_scope and any(call.name == name and not call.owner for call in calls):
        return True
    scope = rf"({owner}::)?" if is_in_scope else f"{owner}::"
    definition = rf"^(?!extern|return)(\w[^\n(=;]{{0,200}}[ *&])?{scope}{name}" + (
        "" if owner else r"\b *[=;\[{,]"
    )
    return bool(name and re.search(definition, code, re.MULTILINE))


def _stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()
