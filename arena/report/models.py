"""The table of models, in the words that the page and the terminal share."""

from typing import NamedTuple

from arena.analysis.models import Model, models_in
from arena.analysis.standings import Standings
from arena.analysis.survey import Survey
from arena.report import wording
from arena.text import percent


class Cell(NamedTuple):
    figure: str
    detail: str = ""
    """The counts or the interval behind the figure."""

    def __str__(self) -> str:
        return f"{self.figure} ({self.detail})" if self.detail else self.figure


class ModelTable(NamedTuple):
    headings: list[str]
    """The headings of the columns that follow the model's name."""
    rows: list[tuple[Model, list[Cell]]]
    key: str
    """The sentences that explain the table. A command in them is between backticks."""


def model_table(standings: Standings, survey: Survey, folder: str = "RUN") -> ModelTable | None:
    """Return the table, or None if no engine paid for answers. Its advice calls the run `folder`."""
    if not (models := models_in(standings, survey.bills, survey.accuracy)):
        return None
    is_exact = survey.accuracy is None or survey.accuracy.is_exact
    thrown = "Wins thrown away" if is_exact else "Forced wins missed"
    headings = ["Elo", thrown, "Illegal answers", "Forfeits", "Tokens a game"]
    rows = [(model, _cells(model)) for model in models]
    if len(standings.pools) > 1:
        headings = ["Pool", *headings]
        rows = [(model, [Cell(str(model.pool + 1)), *cells]) for model, cells in rows]
    return ModelTable(headings, rows, _key(models, is_exact, folder))


def _cells(model: Model) -> list[Cell]:
    player, bill = model.player, model.bill
    return [
        Cell(wording.rating(player), "" if player.low is None else wording.interval(player)),
        Cell("not graded") if model.wins_held is None else _share(model.wins_thrown, model.wins_held),
        _share(bill.illegal, bill.answers),
        Cell(f"{player.forfeits:,}"),
        Cell(f"{model.tokens_a_game:,.0f}"),
    ]


def _share(count: int, total: int) -> Cell:
    return Cell(percent(count / total, 1) if total else wording.MISSING, f"{count:,} of {total:,}")


def _key(models: list[Model], is_exact: bool, folder: str) -> str:
    sentences = []
    if graded := [model.bill for model in models if model.wins_held is not None]:
        sentences.append(
            "Wins thrown away: of a model's graded moves in won positions, those that gave the win away."
            if is_exact
            else "Forced wins missed: of a model's moves in positions where a short search proved a win, "
            "those that let that win go. This game cannot be solved, so a slower win may have remained."
        )
        if any(bill.graded_games < bill.games for bill in graded):
            sentences.append("Some games have no grades, and add nothing to that.")
    sentences.append("An illegal answer is one that was paid for and held no legal move.")
    if len(graded) < len(models):
        sentences.append(f"To grade the games: `arena grade {folder}`")
    return " ".join(sentences)
