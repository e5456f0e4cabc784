"""Finding out which protocol a bot speaks, and settling what follows from that."""

from collections.abc import Sequence

from msgspec import structs

from arena.model import Conditions, Engine
from arena.plan.finding.signs import certain_protocol, overlooked_agent, signs_in
from arena.plan.finding.sources import sources_of
from arena.plan.finding.startable import UnfitError
from arena.plan.launch.command import launchable
from arena.protocols import PROTOCOLS
from arena.text import listed, printable, quoted

_WAYS = {"source": "from the source", "probe": "by probing"}


def identified(engine: Engine, conditions: Conditions, hidden: Sequence[str] = ()) -> Engine:
    """The engine with its protocol and command. Raises `UnfitError`, in words that follow its name."""
    if not engine.protocol:
        engine = _detected(engine, conditions, hidden)
    protocol = PROTOCOLS[engine.protocol]
    for key in engine.settings.keys() - protocol.setting_keys:
        raise UnfitError(f"is a {protocol.title} bot, to which the setting {key} does not apply.")
    if engine.options and protocol.platform_limit:
        raise UnfitError(
            f"is a {protocol.title} bot, which has no options, so not {quoted(min(engine.options))}."
        )
    return launchable(engine, conditions)


def with_agent_named(engine: Engine) -> tuple[Engine, str]:
    """The engine with `function` set where Kaggle's own rule would fail, and a note if so."""
    if engine.protocol != "kaggle" or "function" in engine.settings:
        return engine, ""
    if not (function := overlooked_agent(engine.files[0])):
        return engine, ""
    note = f"{printable(engine.name)} plays with its function {function}, as its last callable is no agent."
    return structs.replace(engine, settings=engine.settings | {"function": function}), note


def detection_report(engines: Sequence[Engine]) -> list[str]:
    """A line for each protocol that was detected."""
    names: dict[tuple[str, str], list[str]] = {}
    for engine in engines:
        if engine.detected:
            names.setdefault((engine.protocol, engine.detected), []).append(engine.name)
    return [f"Detected {protocol} {_WAYS[way]}: {listed(bots)}." for (protocol, way), bots in names.items()]


def _detected(engine: Engine, conditions: Conditions, hidden: Sequence[str]) -> Engine:
    # A bot's folder may hold tests and tools that speak something else.
    files = engine.files
    if engine.recipe.home:
        named = [word for word in engine.recipe.words if word in engine.files]
        files = tuple(path for main in named for path in sources_of(main) if path in engine.files)
    if protocol := certain_protocol(files):
        return structs.replace(engine, protocol=protocol, detected="source")

    from arena.play.probe import UnrecognisedError, probe

    may_be_kaggle = "kaggle" in signs_in(files)
    try:
        protocol = probe(launchable(engine, conditions), conditions, hidden, patient=not may_be_kaggle)
    except UnrecognisedError as error:
        if may_be_kaggle:
            return structs.replace(engine, protocol="kaggle", detected="source")
        raise UnfitError(str(error)) from None
    return structs.replace(engine, protocol=protocol, detected="probe")
