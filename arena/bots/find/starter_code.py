"""This module lays a course's starter code over a student's files, but never over the student's own work."""

import os
import re
from collections.abc import Collection, Iterable, Mapping

from arena.bots.base.signs import signs_in
from arena.bots.base.sources import has_main, is_named_in, language_of, sources_of, text_of
from arena.bots.build.projects import BUILDS
from arena.bots.find.choice import Choice
from arena.bots.find.folders import is_called_no_bot
from arena.bots.versions.snapshots import files_of_folder
from arena.files.digests import digest_of
from arena.files.paths import named_from
from arena.protocols import NATIVE
from arena.protocols.adapted import adapters_for, load_adapter

_COMPILED = ("c", "cpp", "java", "rust")
_LEFT_TO_WRITE = re.compile(r"\bTODO\b|(?i:your code here)")


def overlay_starter(
    own: dict[str, str], folder: str, adapter: str, choice: Choice
) -> tuple[dict[str, str], list[str]]:
    """Merge the starter code in `folder` with a student's `own` files, and record the decisions in `choice`.

    The starter's files win, except over the files that the student was to write. Return the path of each
    merged file by its name, and the names of the likely main files.
    """
    starter = named_from(folder, files_of_folder(folder))
    wanted = load_adapter(adapter).constant("FILE") if adapter else ""
    places = {name: _place_of(name, starter) for name in own if language_of(name)}
    changes = {name: _changed_lines(own[name], starter.get(place)) for name, place in places.items()}
    edited = [name for name in places if changes[name] or places[name] not in starter]
    choice.unchanged = places.keys() - set(edited)
    edited = [name for name in edited if not is_called_no_bot(name)] or edited
    called = adapters_file(edited, adapter) or [name for name in edited if adapters_for(own[name])]
    bots = called or [name for name in edited if has_main(own[name]) and signs_in([own[name]])]
    marked = [name for name in edited if _LEFT_TO_WRITE.search(text_of(starter.get(places[name], "")))]
    written = list(dict.fromkeys(bots + marked)) or _unsigned_work(edited, own, places, starter)
    if wanted and len(written) == 1 and places[written[0]] not in starter:
        places[written[0]] = _place_of(wanted, starter, otherwise=written[0])
    targets = _targets(own, {name: places[name] for name in written})
    files = dict(starter)
    for name, place in targets.items():
        if name in written or place not in starter:
            files[place] = own[name]
        else:
            choice.replaced.append(name)
    choice.moved = {place: name for name, place in targets.items() if place != name}
    choice.from_starter = {name for name in starter if files[name] == starter[name]}
    # The file with the most work in it is unlikely to be a mere edit of the rules.
    most = max((changes[name] for name in written), default=0)
    choice.lost_work = [name for name in edited if name in choice.replaced and changes[name] > most]
    if adapter and not called and all(language_of(name) == "python" for name in written):
        called = bots or written
    likely = called or [name for name in bots if _stands_alone(name, own[name], starter, choice)]
    if likely and not called:
        likely += [
            name for name in edited if _is_called_main(name) and name not in (*likely, *choice.replaced)
        ]
    if not (edited or adapter):
        # Whoever hands in the template as it was gets that, and not another bot of the starter's.
        templates = [
            name for name in sorted(choice.unchanged) if has_main(own[name]) and signs_in([own[name]])
        ]
        return files, [places[name] for name in templates]
    return files, [targets[name] for name in likely]


def note_unused_work(files: Mapping[str, str], root: str, choice: Choice) -> None:
    """Record in `choice.lost_work` the student's programs that the starter code would play without."""
    own = [name for name in files if language_of(name) and name not in choice.from_starter]
    if not choice.from_starter or choice.main in own:
        return
    if compiled := [name for name in own if language_of(name) in _COMPILED]:
        # The starter's build or main takes in whatever lies beside it, but not a second main.
        theirs = [files[name] for name in choice.from_starter]
        if any(language_of(path) in _COMPILED and has_main(path) for path in theirs):
            builds = "\n".join(text_of(files[name]) for name in files if name in BUILDS)
            mains = [name for name in compiled if has_main(files[name]) and name not in builds]
            choice.lost_work += [
                name for name in mains if not (is_called_no_bot(name) or _is_part(name, root, choice))
            ]
        return
    if choice.main not in choice.from_starter:
        return
    used = sources_of(os.path.join(root, choice.main))
    # A module that is loaded by its name is not among the imports.
    loaded = " ".join(re.findall(r"""["']([\w./-]+)["']""", "\n".join(map(text_of, used))))
    if not any(os.path.join(root, name) in used or is_named_in(name, loaded) for name in own):
        choice.lost_work += [choice.moved.get(name, name) for name in own if not is_called_no_bot(name)]


def _is_part(name: str, root: str, choice: Choice) -> bool:
    return bool(choice.main) and os.path.join(root, name) in sources_of(os.path.join(root, choice.main))


def _is_called_main(name: str) -> bool:
    return os.path.splitext(os.path.basename(name))[0].lower() == "main"


def adapters_file(names: Iterable[str], adapter: str) -> list[str]:
    """Return those of `names` that match the file which the adapter loads, keeping those nearest the top."""
    wanted = adapter and load_adapter(adapter).constant("FILE").casefold()
    found = [name for name in names if wanted and f"/{name}".casefold().endswith(f"/{wanted}")]
    depth = min((name.count("/") for name in found), default=0)
    return [name for name in found if name.count("/") == depth]


def _place_of(name: str, starter: Collection[str], otherwise: str = "") -> str:
    """Return the name of the starter's one file with the same base name, or else `otherwise` or `name`."""
    if name in starter:
        return name
    namesakes = [each for each in starter if os.path.basename(each) == os.path.basename(name)]
    return namesakes[0] if len(namesakes) == 1 else otherwise or name


def _changed_lines(path: str, original: str | None) -> int:
    """Count the lines of a file that are not in the `original`.

    Changed line ends and trailing blanks do not count, and any other change counts as at least one line.
    """
    lines = [line.rstrip() for line in text_of(path).strip().splitlines()]
    if original is None:
        return len(lines)
    if digest_of(path) == digest_of(original):
        return 0
    before = [line.rstrip() for line in text_of(original).strip().splitlines()]
    return 0 if lines == before else max(len(set(lines) - set(before)), 1)


def _unsigned_work(
    edited: list[str], own: Mapping[str, str], places: Mapping[str, str], starter: Mapping[str, str]
) -> list[str]:
    """Guess which of the edited files the student was to write, when none of them is a bot by itself."""
    if len(edited) <= 1:
        return edited
    new = [name for name in edited if places[name] not in starter]
    code = "\n".join(text_of(path) for name, path in starter.items() if language_of(name))
    if missing := [name for name in new if is_named_in(name, code)]:
        return missing
    namesakes = [name for name in edited if name not in new]
    if len(namesakes) == 1 and all(is_named_in(name, text_of(own[namesakes[0]])) for name in new):
        return namesakes
    return [] if namesakes else new


def _targets(own: Collection[str], places: Mapping[str, str]) -> dict[str, str]:
    """Return the name under which each of the student's files is kept.

    A file that moves to the starter's place takes the other files of its folder along.
    """
    folders = {os.path.dirname(name): os.path.dirname(place) for name, place in places.items()}
    targets, taken = {}, set(own)
    for name in own:
        folder, base = os.path.split(name)
        place = places.get(name) or os.path.join(folders.get(folder, folder), base)
        targets[name] = name if place in taken else place
        taken.add(place)
    return targets


def _stands_alone(name: str, path: str, starter: Mapping[str, str], choice: Choice) -> bool:
    """Return whether the student's file is to be started itself, as against imported by a bot of the
    starter's.
    """
    if NATIVE in signs_in([path]):
        return True
    programs = (starter[each] for each in choice.from_starter if language_of(each))
    return not any(
        NATIVE in signs_in([each]) and re.search(rf"import.*\b{stem}\b|from {stem}\b", text_of(each))
        for each in programs
        for stem in [re.escape(os.path.splitext(os.path.basename(name))[0])]
    )
