"""Writing a download into the current folder, and reading it as `mark` does without starting any bot."""

import io
import json
import zipfile
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from arena.bots.find.finding import find_bots
from arena.bots.readying import Entrants
from arena.model import Unranked
from arena.people.enrolling import take_in
from entering import settings_of


def bot(tag):
    return f"from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])  # {tag}\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


class Link(str):
    """The target of a link in an archive."""


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(text, Link) else 0o100644) << 16
            archive.writestr(info, text)
    return content.getvalue()


def lay_out(files, folder="download"):
    for name, content in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class Class(NamedTuple):
    works: dict
    """By name."""
    bots: dict
    """By the work's name."""
    enrolment: object
    notes: tuple

    @property
    def played(self):
        """By name, the text of the main file of each work that is not in doubt."""
        sure = {name: each for name, each in self.bots.items() if not self.works[name].doubt}
        return {name: Path(each.files[0]).read_text() for name, each in sure.items()}

    @property
    def fates(self):
        lines = [line for work in self.enrolment.works for line in work.files]
        lines += [line for strays in self.enrolment.strays.values() for line in strays]
        assert len({line.path for line in lines}) == len(lines)
        return {line.path: line.fate for line in lines}

    def folder_of(self, name):
        root = Path(self.bots[name].recipe.root)
        return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


def taken_in(source="download", *, by_person=True, all_fail=False, **options):
    settings = settings_of([source], no_sandbox=True, **options)
    entries = tuple(structs.replace(entry, by_person=by_person) for entry in settings.engines)
    intake = take_in(structs.replace(settings, engines=entries))
    found = find_bots(intake.settings)
    failed = [Unranked(each.name, "crashed", each.person) for each in found.bots if all_fail]
    entrants = Entrants(
        settings.conditions(), (), (*found.unranked, *failed), tuple(found.notes), found.choices
    )
    entrants, enrolment = intake.completed(entrants)
    names = {work.key: work.name for work in enrolment.works}
    for work in enrolment.works:
        assert str(Path.cwd().parent) not in f"{work.doubt} {work.files}"
    bots = {names.get(each.person, each.name): each for each in found.bots}
    return Class({work.name: work for work in enrolment.works}, bots, enrolment, entrants.notes)
