"""In formats 1 and 2, entrants had no ids or roles, people were known by name, and keys were stored."""

from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec import Struct, structs

from arena.model import Engine, Tournament
from arena.model.kinds import Comparison, Contest, Gauntlet, Sweep, Tuning
from arena.model.people import Author, Enrolment, Person, Work
from arena.model.roles import (
    Challenger,
    Checkpoint,
    Opponent,
    Player,
    Role,
    Rung,
    Submission,
    Swept,
    Trial,
    Tuned,
)
from arena.settings.entry import Entry
from arena.settings.secrets import Hider
from arena.settings.values import DEFAULT_LIMIT
from arena_engines import LIMITS_IGNORED

_WITHOUT_WORK = {
    "handed in nothing.": "",
    "has no submission that is surely theirs.": "No submission is surely theirs.",
}
"""This maps each reason that stood for a person with no work to the doubt that it meant."""


class _Details(Struct):
    bars: list[float] = []
    """A marking has one bar for each of its first engines."""
    steps: dict[str, int] = {}
    """A tracking has each checkpoint's step under its name."""


class _ByNameOrPlace(Struct):
    """This holds what the old formats said of an entrant by its name, or by its place among the engines."""

    anchors: dict[str, float] = {}
    people: dict[str, dict[str, str]] = {}
    details: _Details = msgspec.field(default_factory=_Details)


def upgrade_entrants(run: Tournament, stored: str) -> Tournament:
    """Give the entrants their ids and roles, and hide their keys. `stored` is the run's settings as JSON."""
    old, versions, engines = msgspec.json.decode(stored, type=_ByNameOrPlace), Counter[str](), []
    hider = Hider("env")
    for place, engine in enumerate(run.engines):
        versions[engine.person] += 1
        role = Submission(versions[engine.person]) if engine.person else _role(run, old, place, engine)
        # A person's earlier bot was renamed after its games had been seeded.
        seed_name = engine.seed_name or (engine.person if place in run.retired else "")
        engines.append(
            structs.replace(_with_keys_hidden(engine, hider), id=place, role=role, seed_name=seed_name)
        )
    return structs.replace(
        run,
        engines=tuple(engines),
        unranked=tuple(
            structs.replace(bot, person=bot.name if bot.name in old.people else "") for bot in run.unranked
        ),
        enrolment=_enrolment(run, old.people),
        limit=run.limit or (DEFAULT_LIMIT if isinstance(run.kind, Contest) else None),
    )


def _enrolment(run: Tournament, people: dict[str, dict[str, str]]) -> Enrolment:
    """Rebuild a class from a run in which a name was the key of a person's work, and a reason was their
    status.
    """
    reasons = {bot.name: bot.reason for bot in run.unranked}
    sources = {engine.person: engine.program for engine in run.engines if engine.person}
    works, persons = [], []
    for name, ids in people.items():
        if (reason := reasons.get(name, "")) in _WITHOUT_WORK:
            persons.append(Person(name=name, ids=ids, doubt=_WITHOUT_WORK[reason]))
            continue
        author = Author(
            name=name, ids={"email" if "@" in each else "id": each for each in ids.values() if each}
        )
        source = sources.get(name) or next(reversed(sources.values()), "")
        works.append(Work(key=name, site="folder", name=name, authors=(author,), source=source))
        persons.append(Person(name=name, ids=ids, work=name))
    return Enrolment(works=tuple(works), people=tuple(persons))


def _with_keys_hidden(engine: Engine, hider: Hider) -> Engine:
    recipe = engine.recipe
    if recipe.home and recipe.snapshot:
        return engine  # The keys may be a submission's own, and nothing of the host's may stand in for them.
    given = Entry(
        program=engine.name, name=engine.name, options=engine.options, environment=recipe.environment
    )
    entry = hider.hidden(given)
    if not (references := hider.references(entry)):
        return engine
    return structs.replace(
        engine,
        options=entry.options,
        environment=engine.environment | entry.environment,
        recipe=structs.replace(recipe, environment=entry.environment, secrets=references),
        secrets={reference: hider.values[reference] for reference in references},
    )


def _role(run: Tournament, old: _ByNameOrPlace, place: int, engine: Engine) -> Role:
    if place < len(old.details.bars):
        return Opponent(old.details.bars[place], column=place)
    if engine.name in old.details.steps:
        return Checkpoint(old.details.steps[engine.name], run.games)
    if isinstance(run.kind, Sweep) and place < len(run.kind.values):
        return Swept(run.kind.values[place])
    if engine.name in old.anchors:
        return Rung(old.anchors[engine.name])
    if isinstance(run.kind, Contest):
        return Opponent()
    if isinstance(run.kind, Tuning):
        return Player() if place == 0 else Trial() if place <= 2 else Tuned()
    if place == 0 and isinstance(run.kind, Gauntlet | Comparison):
        return Challenger()
    return Player()


def equal_versions(runs: Iterable[Tournament]) -> dict[str, str]:
    """Map each bundled engine's version as format 1 had it, with even a limit that it ignores, to today's."""
    return {
        engine.version_ignoring(()): engine.version_ignoring(LIMITS_IGNORED.get(engine.program, ()))
        for run in runs
        for engine in run.engines
        if engine.bundled
    }
