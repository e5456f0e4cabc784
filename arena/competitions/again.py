"""This module holds a command against the run that its folder already has."""

from msgspec import structs

from arena.errors import InputError
from arena.model import Tournament
from arena.settings.options import Settings


class AnotherRunError(InputError):
    """A folder holds a run that the command does not describe."""

    def __init__(self, settings: Settings, difference: str, advice: str = "Choose another folder.") -> None:
        super().__init__(f"{settings.out} holds another run: it differs in its {difference}. {advice}")


def complete_from(run: Tournament, settings: Settings) -> Settings:
    """Take whatever the command leaves out from the run. A limit that it gives must be the run's."""
    if settings.limit and settings.limit != run.limit:
        raise AnotherRunError(settings, "limit")
    given = {
        key: value
        for key in run.conditions.__struct_fields__
        if (value := getattr(settings, key)) is not None and value is not False
    }
    given["log_lines"] = settings.log_lines
    # `auto` has already been resolved for this run.
    openings = None if settings.openings == "auto" else settings.openings
    return structs.replace(settings.within(run), **given, openings=openings)
