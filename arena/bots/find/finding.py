"""This module turns the user's entries into named bots, without starting any of them."""

import os
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.base.language_models import with_key_passed_on
from arena.bots.base.problems import UnfitError, problem_of, unfit
from arena.bots.find.added_main import is_main, read_main
from arena.bots.find.assembly import assemble
from arena.bots.find.choice import Choice
from arena.bots.find.names import distinct_names
from arena.bots.find.packed import open_packed
from arena.bots.find.repositories import has_repository_files
from arena.bots.find.several import bots_of
from arena.bots.ladder import as_rung
from arena.bots.versions.snapshots import snapshot_folder, take_snapshot
from arena.errors import InputError
from arena.files.paths import packed_name, stem_of
from arena.model import Engine, Recipe, Unranked
from arena.model.kinds import Contest
from arena.model.problem import Problem
from arena.protocols.adapted import load_adapter
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.secrets import Hider, variables_passed_on
from arena.settings.values import DEFAULT_LIMIT, absolute
from arena.text import listed, printable, quoted


class Found(NamedTuple):
    """This holds the bots that were found for a command's entries, and those that cannot be started."""

    bots: list[Bot]
    unranked: list[Unranked]
    notes: list[str]
    entries: dict[str, Entry]
    """The entry that each bot came from, by the bot's name."""
    plain_names: dict[str, str]
    """The name that each bot would have if it were entered alone, by its actual name."""
    secrets: dict[str, str]
    """The value of each secret that the entries refer to, by its reference."""
    choices: dict[str, Choice]
    """How the main file of each submission was chosen, by the submission's `person`."""
    doubts: list[str]
    """A sentence for each folder that was taken for several bots, although it may be one repository."""

    @property
    def is_one_bot(self) -> bool:
        """Whether exactly one bot was found, and it was entered by itself and not in a folder of bots."""
        return len(self.bots) == 1 and not (self.bots[0].optional or self.unranked)


class _Single(NamedTuple):
    """This is an entry that stands for exactly one bot."""

    entry: Entry
    from_folder: bool = False
    """Whether the bot is a submission or one of a folder of bots, and so is unranked if it cannot play."""


def find_bots(
    settings: Settings,
    taken: Sequence[Engine] = (),
    *,
    lenient: bool = False,
    explain: Callable[[str, Problem, str, str], Problem] = lambda _, problem, *__: problem,
) -> Found:
    """Find and name the bot of each entry, or each bot in it if it is a folder of bots.

    No bot is given the name of an engine in `taken`, unless the user chose that name. A bot that cannot be
    started is unranked if it is from a folder, and otherwise raises `InputError`. With `lenient`, any such
    bot that exists is unranked. `explain` may reword the problem of the bot at a path, and is also given the
    path as the user knows it and the folder of starter code.
    """
    if settings.adapter:
        (read_main if is_main(settings.adapter) else load_adapter)(settings.adapter)
    if settings.with_ and not os.path.isdir(settings.with_):
        raise InputError(f"--with: there is no folder {settings.with_}.")
    notes, doubts = list[str](), list[str]()
    entries = list(map(with_key_passed_on, settings.engines))
    hider = Hider("env", variables_passed_on(entries))
    entries = list(map(hider.hidden, entries))
    singles = [each for entry in entries for each in _one_by_one(as_rung(entry), settings, notes, doubts)]
    rivals = {absolute(each.entry.program, each.entry.base) for each in singles}
    bots, problems, choices = [], {}, [Choice() for _ in singles]
    is_limit_default = isinstance(settings.chosen_kind, Contest) and not settings.chosen_kind.is_limit_given
    for index, (entry, from_folder) in enumerate(singles):
        has_default_limit = is_limit_default and not entry.limit
        entry = structs.replace(entry, limit=entry.limit or settings.limit)
        try:
            if from_folder and settings.sandbox and os.path.islink(entry.program):
                raise unfit("files", "in a sandbox it cannot be a link to somewhere else.")
            bot = assemble(entry, settings, rivals, choices[index])
            recipe = structs.replace(bot.recipe, secrets=bot.recipe.secrets | hider.references(entry))
            bots.append(
                structs.replace(
                    bot,
                    recipe=recipe,
                    optional=from_folder or lenient,
                    person=entry.person,
                    tokens=entry.tokens,
                    has_default_limit=has_default_limit,
                )
            )
        except (InputError, OSError) as error:
            shown, found = absolute(entry.program, entry.base), problem_of(error)
            own = _handed_in(entry) if entry.files and found.kind in ("main", "build") else ""
            is_readable = own or not entry.files
            problem = explain(own or shown, found, shown, settings.with_ or "") if is_readable else found
            # An explanation follows the bot's name, as in "is a console game".
            is_explained = problem != found
            if not (from_folder or (lenient and isinstance(error, UnfitError))):
                place = f"engine {quoted(entry.program)}{'' if is_explained else ':'}"
                raise InputError(f"{place} {problem.text('host')}") from None
            path = printable(entry.program)
            name = os.path.basename(path) if os.path.isdir(entry.program) else stem_of(packed_name(path))
            bots.append(
                Bot(
                    name=name,
                    program=path,
                    recipe=Recipe(),
                    files=(path,),
                    limit=entry.limit,
                    person=entry.person,
                )
            )
            problems[index] = _storable(problem if is_explained else _cannot_start(problem))
    names = distinct_names(
        bots, [each.entry.name for each in singles], taken, settings.limit or DEFAULT_LIMIT
    )
    return Found(
        [structs.replace(bot, name=names[index]) for index, bot in enumerate(bots) if index not in problems],
        [Unranked.because(names[index], problem, bots[index].person) for index, problem in problems.items()],
        notes
        + [
            printable(f"{name} {remark}")
            for name, own in zip(names, choices, strict=True)
            for remark in own.remarks
        ],
        {name: each.entry for name, each in zip(names, singles, strict=True)},
        {name: each.entry.name or bot.name for name, each, bot in zip(names, singles, bots, strict=True)},
        hider.values,
        {each.entry.person: own for each, own in zip(singles, choices, strict=True) if each.entry.person},
        doubts,
    )


def _one_by_one(entry: Entry, settings: Settings, notes: list[str], doubts: list[str]) -> list[_Single]:
    """Return the entry itself, or an entry for each bot if it is a folder of bots.

    Files that are passed over are reported in `notes`, and a folder that may be one project in `doubts`.
    """
    if (listing := bots_of(entry, settings)) is None:
        return [_Single(entry, bool(entry.person))]
    if has_repository_files(listing.folder):
        doubts.append(
            printable(
                f"{entry.program} was taken for a folder of separate bots. If it is one project, give it a "
                f"name, as in {shlex.quote(f'bot={entry.program}')}"
            )
        )
    if listing.passed_over:
        place = printable(os.path.basename(listing.folder))
        names = listed([os.path.basename(path) for path in listing.passed_over])
        notes.append(f"Passed over in {place} (not a bot by itself): {names}.")
    return [_Single(structs.replace(entry, program=path), True) for path in listing.bots]


def _handed_in(entry: Entry) -> str:
    """Return a folder with one student's files alone, or "". The entry's own path is that of the class."""
    try:
        return str(snapshot_folder(take_snapshot(open_packed(entry.files, Choice()))))
    except (InputError, OSError):
        return ""


def _cannot_start(problem: Problem) -> Problem:
    """Reword a problem with a bot's files to follow its name."""
    return structs.replace(problem, summary=f"cannot be started: {problem.summary}")


def _storable(problem: Problem) -> Problem:
    """Return the problem in text that can be stored as UTF-8, which a file's name may not be."""
    return problem.rewritten(lambda text: text.encode(errors="replace").decode())
