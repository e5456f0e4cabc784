"""A contest takes people's uploads for as long as it lasts, and plays until their order is settled.

Each entrant is a person's `Submission`, or one of the host's fixed opponents.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import structs

from arena.bots import held_on_the_ladder
from arena.competitions.again import complete_from
from arena.competitions.base import Competition
from arena.competitions.contest.play import ContestScheduler
from arena.competitions.planner import GrowingPlanner
from arena.competitions.presenter import Presenter
from arena.model import Engine, Limit, Tournament
from arena.model.kinds import Contest
from arena.model.roles import Opponent
from arena.settings.options import Settings
from arena.settings.values import DEFAULT_LIMIT, limit_values
from arena_engines import LLM


class ContestPlanner(GrowingPlanner[Contest]):
    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        """Make each engine a fixed opponent, and set a limit so that no bot keeps a clock of its own.

        That limit is meant for uploads, so a language model is left with the one that its entry gives.
        """
        opponents = tuple(
            structs.replace(
                entry, role=Opponent(), limit=entry.limit or (Limit() if entry.program == LLM else None)
            )
            for entry in settings.engines
        )
        kind = Contest(is_limit_given=bool(settings.limit))
        limit = limit_values(settings.limit or DEFAULT_LIMIT)
        return structs.replace(settings, engines=opponents, chosen_kind=kind, **limit)

    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        """Fix the scale of the ratings by the first rung that ever was among the opponents."""
        return self.run.with_engines(held_on_the_ladder(self.run.conditions.game, self.run.engines)[:1])

    def revise(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        run = structs.replace(self.run, games=settings.games or self.run.games)
        return run, structs.replace(
            self.prepare(complete_from(run, settings)), games=None, chosen_kind=run.kind
        )

    def named_in_full(self, settings: Settings) -> list[Engine]:
        return [engine for engine in self.run.engines if not engine.person] if settings.engines else []

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if engine.person]


class ContestPresenter(Presenter[Contest]):
    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until the order is clear, and at most {self.run.games:,} for each pairing"


COMPETITION = Competition(
    title="Contest",
    planner=ContestPlanner,
    scheduler=ContestScheduler,
    presenter=ContestPresenter,
    usual_games=200,
    advice_for_more_seats="Use `arena run`, and `arena resume` for late entries.",
    needs_full_table=False,
    stops_early=True,
)
