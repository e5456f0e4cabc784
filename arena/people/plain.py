"""This module finds whose work is in a folder that no course site has named, by the names of its files."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from arena.bots import (
    MAIN_NAMES,
    PACKAGE_LIST,
    bots_in,
    is_folder_of_bots,
    is_named_in,
    is_source,
    language_of,
    lists_from,
    signs_in,
    sources_of,
    text_of,
    weight_files,
)
from arena.errors import InputError
from arena.files.archives import LINK
from arena.files.paths import bare_name, is_archive, is_packed, packed_name, suffix_of
from arena.model.people import Author
from arena.people.claims import DEEPEST_SECTION, Attempt, Claim, Layout
from arena.people.items import Item
from arena.people.names import NameIndex, fold_name
from arena.people.opening import open_archive
from arena.people.roster import Roster, comparable_id
from arena.people.sites import read_folder

IsOnRoster = Callable[[str], bool]
"""Such a function says whether a name is that of a person, a group or an id on the roster."""

_INNER_SUFFIXES = (".txt", ".pdf", ".doc", ".docx", ".rtf", ".rar", ".7z", ".tar")
_TEACHERS = re.compile(
    r"(?i)(readme|licen[cs]e|requirements|makefile|index|thumbs|desktop)\b.*"
    r"|.*\.(csv|tsv|xlsx?|ods|json|toml|ya?ml|ini|cfg|lock|log|np[yz]|onnx|pth?|pkl|bin|dat)"
)


def roster_test(roster: Roster) -> IsOnRoster:
    """Make a function that says whether a name is that of a person, a group or an id on the roster."""
    names = NameIndex([row.name for row in roster.rows])
    groups = {fold_name(row.group) for row in roster.rows} - {""}
    ids = {comparable_id(value) for row in roster.rows for value in row.ids.values()}

    def is_on_roster(name: str) -> bool:
        # So small a number is as likely to be a section's or a version's.
        is_id = comparable_id(name) in ids and not (name.isdecimal() and len(name) < 3)
        return is_id or fold_name(name) in groups or bool(names.rows_named(name))

    return is_on_roster


@dataclass
class PlainReader:
    """This reads one source whose files no course site has named.

    Only with a roster can it recognise sections, a single student's work, and work that holds no bot.
    """

    source: str
    sandbox: bool
    is_on_roster: IsOnRoster | None

    def read(self, whole: Item, top: Item | None, *, is_surely_work: bool) -> Layout:
        """Find the work in the source.

        `whole` is the source as the user named it, and `top` is the source as a folder, unpacked if need be,
        or None if it is a plain file. A single bot that is named after nobody is taken for the teacher's own,
        unless `is_surely_work` is set.
        """
        if not self.is_on_roster:
            return self._class_in(top, was_packed=not whole.is_folder) if top else Layout()
        if self._is_named(whole):
            return self._alone(whole)
        layout = self._section(top, 0) if top else Layout()
        # A site may have named the source itself, or the folder that the teacher has since packed.
        forms = [whole, top._replace(name=packed_name(whole.name), shown=whole.shown)] if top else [whole]
        for form in forms:
            claims = read_folder(form, [form], is_a_class=True)[0].claims
            # A class's archive may have numbers in its name as Canvas's files do, but holds several people.
            if claims and len(layout.claims) < 2:
                return Layout(claims)
        if top and not layout.claims:
            layout = self._class_in(top, was_packed=not whole.is_folder)
        if any(claim.name.lower() not in MAIN_NAMES for claim in layout.claims):
            return layout
        return self._alone(whole) if is_surely_work and (not top or top.holds_a_bot) else layout

    def _alone(self, item: Item) -> Layout:
        """Take one file, folder or archive for one student's work."""
        layout = Layout([self._claim(self._owner(item), [item])])
        if not item.is_folder and not is_packed(item.name):
            folder = os.path.dirname(item.path)
            paths = {os.path.relpath(path, folder): path for path in self._needed_by(item)}
            shared = {name: Item(os.path.basename(path), path, name) for name, path in paths.items()}
            layout.shared[layout.claims[0].key] = shared
            layout.strays += shared.values()
        return layout

    def _class_in(self, folder: Item, *, was_packed: bool) -> Layout:
        """Read a folder as a class if it looks like a folder of bots, whatever the bots are called."""
        wrapping, items = list[Item](), folder.children()
        while was_packed and len(own := [item for item in items if item.counts]) == 1 and own[0].children():
            wrapping += [item for item in items if item is not own[0]]
            folder, items = own[0], own[0].children()
        lost = [item.name for item in items if item.is_fault and item.is_folder]
        if not is_folder_of_bots(folder.path, was_packed=was_packed, lost_folders=lost):
            return Layout()
        layout = self._each_in(folder, {})
        layout.strays[:0] = wrapping
        return layout

    def _section(self, item: Item, depth: int) -> Layout:
        """Read a folder or archive as a section, if it names nobody itself but holds work that does."""
        if (
            not self.is_on_roster
            or item.reason
            or depth > DEEPEST_SECTION
            or (depth and self._is_named(item))
        ):
            return Layout()
        if not item.is_folder:
            return self._packed_section(item, depth) if is_archive(item.name) else Layout()
        items = [each for each in item.children() if each.counts]
        named = [each for each in items if self._is_named(each)]
        sections = {each.shown: self._section(each, depth + 1) for each in items}
        if not any(section.claims for section in sections.values()):
            bots = [each for each in items if each.holds_a_bot]
            # Partners' reports beside one bot do not make a section.
            if not named or (bots and not any(each in bots for each in named)):
                return Layout()
            if len(named) == 1 and bots and not (named[0].is_folder or is_packed(named[0].name)):
                if depth == 0 and is_folder_of_bots(item.path, was_packed=item.path != self.source):
                    return self._each_in(item, sections)
                # The files around one student's bot are its parts. A part with a person's name shows nothing.
                is_the_bot = len(bots) == 1 or signs_in([named[0].path])
                return Layout([self._claim(self._owner(named[0]), [item])] if is_the_bot else [])
        return self._each_in(item, sections)

    def _packed_section(self, archive: Item, depth: int) -> Layout:
        try:
            layout = self._section(open_archive(archive, is_a_class=False), depth)
        except InputError:
            return Layout()  # The archive then counts as one student's, who is told what is wrong with it.
        layout.strays.append(archive._replace(reason="a download, whose files are listed"))
        return layout

    def _each_in(self, folder: Item, sections: dict[str, Layout]) -> Layout:
        """Treat each bot in a folder as the work of the person whom it is named after."""
        layout, items = Layout(), list[Item]()
        for item in folder.children():
            if (section := sections.get(item.shown)) and section.claims:
                layout.claims += section.claims
                layout.strays += section.strays
                layout.shared |= section.shared
            else:
                items.append(item)
        # Bots are listed as for a sandbox, so that a bot which a classmate imports stays in the class.
        bots = set(bots_in(folder.path, sandbox=True).bots)
        if not (bots or any(map(self._is_named, items))):
            return layout
        works, strays = self._works_among(items, bots)
        layout.strays += strays
        spare = {leaf.path: leaf for item in strays for leaf in item.leaves() if not leaf.reason}
        for parts in works:
            layout.claims.append(claim := self._claim(self._owner(parts[0]), parts))
            paths = [path for path in self._needed_by(parts[0]) if path in spare]
            layout.shared[claim.key] = {os.path.relpath(path, folder.path): spare[path] for path in paths}
        return layout

    def _works_among(self, items: list[Item], bots: set[str]) -> tuple[list[list[Item]], list[Item]]:
        """Split a folder's items into the parts of each piece of work, and those that are nobody's."""
        loose = [item for item in items if item.path in bots and not item.reason and language_of(item.name)]
        has_others = any(item.path not in bots and (item.is_folder or self.is_on_roster) for item in items)
        code = "\n".join(text_of(item.path) for item in loose) if has_others else ""
        works, rest = list[list[Item]](), list[Item]()
        for item in items:
            is_unplayable = item.is_fault or item.reason == LINK or (item.is_folder and not item.reason)
            is_own = is_unplayable and (self._is_named(item) or not is_named_in(item.name, code))
            if item.counts and (item.path in bots or is_own):
                works.append([item])
            else:
                rest.append(item)
        if not self.is_on_roster:
            return works, rest
        strays = []
        by_owner = {self._owner(parts[0]): parts for parts in works}
        needed = {path for parts in works for path in self._needed_by(parts[0]) if not is_source(path)}
        for item in rest:
            owner = self._owner(item)
            is_shared = is_source(item.name) or item.may_be_a_bot or is_named_in(item.name, code)
            if not item.counts or item.is_folder or item.path in needed:
                strays.append(item)
            elif owner in by_owner:
                by_owner[owner].append(item)
            elif self._is_named(item) or not (is_shared or _TEACHERS.fullmatch(item.name)):
                by_owner[owner] = [item]
                works.append(by_owner[owner])
            else:
                strays.append(item)
        return works, strays

    def _needed_by(self, bot: Item) -> list[str]:
        """List the paths of the files beside a bot that it needs in order to play."""
        packages = lists_from(os.path.join(os.path.dirname(bot.path), PACKAGE_LIST))
        used = [] if self.sandbox or bot.is_folder or bot.reason else sources_of(bot.path)[1:]
        if suffix_of(bot.name) == ".onnx" and not (bot.is_folder or bot.reason):
            used = weight_files(bot.path)
        return [path for path in (*packages, *used) if os.path.isfile(path)]

    def _claim(self, name: str, parts: list[Item]) -> Claim:
        author = Author(name=name, ids={"username": name})
        return Claim(f"folder {self.source}/{name}", "folder", name, (author,), [Attempt(parts)])

    def _is_named(self, item: Item) -> bool:
        return bool(self.is_on_roster and item.counts and self.is_on_roster(self._owner(item)))

    def _owner(self, item: Item) -> str:
        """Return the name of the person whom an item is named after, which is its name without suffixes.

        After the last suffix only known ones are removed, since `jane.doe` is a name.
        """
        if item.is_folder:
            return item.name
        name = bare_name(item.name)
        if self.is_on_roster:
            name = name.removesuffix(".7z")  # A suffix with a digit is otherwise taken for a version.
        while self.is_on_roster and name != bare_name(name) and not self.is_on_roster(name):
            if not (language_of(name) or is_packed(name) or suffix_of(name) in _INNER_SUFFIXES):
                break
            name = bare_name(name)
        return name
