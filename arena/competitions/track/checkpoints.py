"""This module gives each checkpoint of a training run its step and its name."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from arena.bots import RUNGS, Bot, as_on_the_curve, find_bots, is_entered_as
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.model import Engine
from arena.model.roles import Checkpoint
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.text import printable, quoted


def checkpoint_entries(
    settings: Settings, games: int, entrants: Sequence[Engine], played: Counter[int]
) -> tuple[Entry, ...]:
    """Return the command's entries as checkpoints.

    One that is already among `entrants` keeps its step and name.
    """
    steps = {each.id: each.role.step for each in entrants if isinstance(each.role, Checkpoint)}
    unclaimed = [engine for engine in reversed(entrants) if engine.id in steps]
    names, last_step = {*RUNGS, *(engine.name for engine in entrants)}, max(steps.values(), default=0)
    entries, used, conditions = [], set(steps.values()), settings.conditions()
    for entry, bot in _made_alike(settings, unclaimed):
        step = entry.role.step if isinstance(entry.role, Checkpoint) else _step_in_name(entry, bot)
        candidates = [engine for engine in unclaimed if step in (None, steps[engine.id])]
        candidates.sort(key=lambda engine: engine.program != bot.program)
        if same := next((engine for engine in candidates if is_entered_as(engine, bot, conditions)), None):
            if played[same.id] > 2 * rounds_for(games, 2):
                raise InputError(
                    f"{printable(same.name)} already has {played[same.id]:,} games, which is more than "
                    f"{games:,}. Give --games {played[same.id]} or more."
                )
            unclaimed.remove(same)
            step, name = steps[same.id], same.name
        elif step in (steps.values() if isinstance(entry.role, Checkpoint) else used):
            raise InputError(
                f"step {step} is already in {settings.out}, and {quoted(entry.program)} is not the "
                "checkpoint that was rated there. Give it another --step."
            )
        else:
            step, name = last_step + 1 if step is None else step, bot.name
            while name in names:
                name += f"@{step}"
        names.add(name)
        used.add(step)
        last_step = max(last_step, step)
        entries.append(structs.replace(entry, name=name, role=Checkpoint(step, games)))
    return tuple(entries)


def _made_alike(settings: Settings, latest_first: Sequence[Engine]) -> list[tuple[Entry, Bot]]:
    """Return each entry with its bot, having made any new network play as the curve's other ones do."""
    found = [(entry, _one_bot(entry, settings)) for entry in settings.engines]
    conditions = settings.conditions()

    def is_rated(bot: Bot) -> bool:
        return any(is_entered_as(engine, bot, conditions) for engine in latest_first)

    new = [at for at, (_, bot) in enumerate(found) if bot.recipe.language == "onnx" and not is_rated(bot)]
    alike = as_on_the_curve([found[at] for at in new], latest_first[::-1], conditions, is_rated)
    for at, each in zip(new, alike, strict=True):
        found[at] = each
    return found


def _one_bot(entry: Entry, settings: Settings) -> Bot:
    found = find_bots(structs.replace(settings, engines=(entry,)))
    if not found.is_one_bot:
        raise InputError(f"{quoted(entry.program)} is a folder of bots. Name each checkpoint, as with DIR/*.")
    return found.bots[0]


def _step_in_name(entry: Entry, bot: Bot) -> int | None:
    # The number in a bundled engine's own name, such as mcts-300, is its budget.
    numbers = [] if bot.bundled and not entry.name else re.findall(r"\d{1,15}", bot.name)
    return int(numbers[-1]) if numbers else None
