"""This module records what became of each file that a student handed in."""

import os

from msgspec import structs

from arena.bots import BOT_FILE, Choice, Entrants, cells_named
from arena.model.people import HandedFile, Work
from arena.people.downloads import HandIn
from arena.people.gathering import Gathered
from arena.people.ledger import abridge
from arena.text import listed, printable

_NAME_IT = f"Remove the others, or name the right one in an {BOT_FILE} beside it, and mark again."


def account_for_files(hand_in: HandIn, entrants: Entrants) -> Work:
    """Return the work with the fate of each of its files, and any doubt about which file is its bot.

    Call it once the work has been entered, since only then is its main file known.
    """
    work, found = hand_in.work, hand_in.gathered
    if not (choice := entrants.choices.get(work.key)):
        return work
    lines = found.all_lines()
    for name, line in _fates(choice, found).items():
        if item := found.files.get(name):
            lines[item.shown] = structs.replace(line, path=item.shown)
    doubt, if_it_failed = _doubt(choice), _doubt_after_failure(choice, found)
    if not doubt and if_it_failed and any(bot.person == work.key for bot in entrants.unranked):
        doubt = if_it_failed
    return structs.replace(work, files=abridge(lines.values()), doubt=f"{work.doubt} {doubt}".strip())


def _fates(choice: Choice, found: Gathered) -> dict[str, HandedFile]:
    """Return the fate of the main file and of each file that did not play, by name in the bot's folder.

    Where several reasons apply to one file, the one that is assigned last counts.
    """
    if choice.has_no_main:
        return {name: HandedFile(name, "passed over", "no main file could be chosen") for name in found.files}
    fates = {}
    for name in (choice.moved.get(each, each) for each in choice.rivals):
        fates[name] = HandedFile(name, "passed over", f"{choice.main} plays instead")
    for name in choice.lost_work:
        fates[name] = HandedFile(name, "passed over", "the starter code does not use it")
    for name in choice.replaced:
        fates[name] = HandedFile(name, "superseded", "by the starter code's file", by_starter=True)
    main = choice.moved.get(choice.main, choice.main)
    reading = found.readings.get(found.files[main].shown) if main in found.files else None
    reason = "the main file"
    if choice.main in choice.from_starter:
        reason = "the same as the starter code's"
    elif reading and reading.agent:
        reason += f", with its function {printable(reading.agent, 80)}"
    if main not in choice.replaced or main in choice.unchanged:
        fates[main] = HandedFile(main, "played", reason)
    return fates


def _doubt(choice: Choice) -> str:
    """Tell the teacher why the file that plays may not be the student's bot, or return "" if it is."""
    if choice.lost_work:
        return (
            f"The starter code plays without the student's {listed(choice.lost_work)}. If that is the work, "
            "give it the name of the file that was to be written, mark that file TODO in the starter code, "
            "and mark again."
        )
    if choice.unsettled and choice.unsettled.kind == "several":
        return f"It {choice.unsettled.headline('entrant')}"
    if choice.has_no_main and choice.rivals:
        return f"Any of {listed(choice.rivals)} could be the bot. {_NAME_IT}"
    if choice.has_no_main:
        return f"None of its files has a main. Give the course's with --with, or name one in an {BOT_FILE}."
    if choice.rivals:
        return f"It plays {printable(choice.main)}, but {listed(choice.rivals)} could be the bot. {_NAME_IT}"
    return ""


def _doubt_after_failure(choice: Choice, found: Gathered) -> str:
    """Say why the bot's failure to start may be the arena's doing, or return "" if nothing suggests it."""
    if links := found.links:
        return f"It does not start without the link {listed(links)}. Put the file itself in its place."
    if choice.unsettled and not (choice.unsettled.when_run and choice.unsettled.when_run.evidence.stderr):
        return f"It {choice.unsettled.summary} Say how to call it with --adapter, and mark again."
    if choice.others and choice.is_guess:
        others = listed(choice.others)
        return f"{printable(choice.main)} does not start, but {others} could be the bot. {_NAME_IT}"
    for shown, reading in found.notebooks().items():
        if reading.left_out:
            return (
                f"{printable(os.path.basename(shown), 200)} does not start or cannot move, perhaps "
                f"because code in {cells_named(reading.left_out)} was left out. Put the whole bot in a .py "
                "file, and mark again."
            )
    return ""
