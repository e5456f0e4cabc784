"""This module gathers everything that a report says, before any of it is drawn."""

import math
from dataclasses import dataclass, replace

import numpy as np

from arena.analysis.anonymity import anonymous_numbers
from arena.analysis.answer import Answer
from arena.analysis.breakdown import Breakdown, break_down
from arena.analysis.standings import Player, Pool, Standings
from arena.analysis.survey import Survey, survey_games
from arena.competitions import competition_of, presenter_of
from arena.games import Game
from arena.report import wording
from arena.stats.games import Ints
from arena.store.records import rules_of
from arena.store.results import Results
from arena.text import counted, listed, percent, printable

_SURE = 0.975
"""This is the likelihood of being stronger at which a gap's 95% interval leaves out 0."""


def leaders(standings: Standings) -> Answer:
    """Say who leads the standings. An engine is called the strongest only if the intervals bear that out."""
    if not standings.pools:
        return Answer("There are no games to rate yet.")
    answer = _of_pool(standings.pools[0])
    headline, support = answer.headline, answer.support
    if len(standings.pools) > 1:
        support += f" That is in the largest of {len(standings.pools)} pools, which no game links."
    return Answer(headline, support.strip())


def warnings(standings: Standings) -> str:
    """Say how many games were forfeited and how many bots could not play, or return "" if none."""
    players = [player for pool in standings.pools for player in pool.players]
    parts = []
    if forfeits := sum(player.forfeits for player in players):
        games = sum(pool.games for pool in standings.pools)
        worst = max(players, key=lambda player: player.forfeits)
        share = "" if forfeits == 1 else "all " if worst.forfeits == forfeits else f"{worst.forfeits:,} "
        verb = "was" if forfeits == 1 else "were"
        parts.append(f"Of {counted(games, 'game')}, {forfeits:,} {verb} forfeited, {share}by {_name(worst)}.")
    if standings.unranked:
        parts.append(f"{counted(len(standings.unranked), 'bot')} could not take part.")
    return " ".join(parts)


def _name(player: Player) -> str:
    return printable(player.name, 60)


def _of_pool(pool: Pool) -> Answer:
    if 1 in pool.seat_scores:
        seat = wording.SEATS[pool.seat_scores.index(1)]
        return Answer("The games do not tell the engines apart.", f"The {seat} seat won every one.")
    if len(pool.players) == 1:
        return Answer(f"{_name(pool.players[0])} has only played itself.")
    first, second, *_ = pool.players
    leader, score = _name(first), percent(first.score)
    lead = f"It is {wording.elo(first.elo - second.elo)} Elo ahead of {_name(second)}"
    if first.score == 1:
        games = "its only game" if first.games == 1 else f"all {first.games:,} of its games"
        after = [player.name for player in pool.players[1:] if player.rank == second.rank]
        follows = f"{listed(after)} {'comes next' if len(after) == 1 else 'are level behind it'}."
        return Answer(f"{leader} won {games}.", follows if len(pool.players) > 2 else "")
    if len(level := [player.name for player in pool.players if player.rank == 1]) > 1:
        return Answer(f"{listed(level)} are level{' at the top' if len(level) < len(pool.players) else ''}.")
    if first.stronger_than_next is None:
        return Answer(
            f"{leader} leads, with a score of {score}.",
            "The games give no interval to show how sure that is.",
        )
    rivals = [second] if first.stronger_than_next < _SURE else []
    rivals += [player for player in pool.players[2:] if _within_reach(first, player)]
    if rivals:
        names = [first.name, *(rival.name for rival in rivals)]
        who = listed(names) if len(names) <= 3 else f"{leader} and {len(rivals)} others"
        return Answer(
            f"{who} are too close to call.",
            f"{leader} leads {_name(second)} by {wording.elo(first.elo - second.elo)} Elo, and the "
            f"likelihood that it is the stronger is {wording.likelihood(first.stronger_than_next)}.",
        )
    field = (
        f"stronger than {_name(second)}"
        if len(pool.players) == 2
        else f"the strongest of {len(pool.players)} engines"
    )
    sure = f"The likelihood that it is the stronger is {wording.likelihood(first.stronger_than_next)}."
    support = f"{lead}, and scored {score} over {counted(first.games, 'game')}. {sure}"
    return Answer(f"{leader} is {field}.", support)


def _within_reach(leader: Player, other: Player) -> bool:
    if leader.low is None or other.high is None:
        return False
    return leader.elo - other.elo < math.hypot(leader.elo - leader.low, other.high - other.elo)


@dataclass(frozen=True, kw_only=True)
class Contents:
    """The contents are all that a report's page and charts are made from."""

    results: Results
    standings: Standings
    rules: Game | None
    """The rules of the game, or None for imported results of a game that the arena does not know."""
    breakdown: Breakdown
    survey: Survey
    finding: Answer
    anonymous: bool
    numbers: Ints
    """The number by which the report calls each game.

    It is the game's id, unless ids clash or are private.
    """
    unfinished: str
    """A sentence which says that the run has games still to play, or empty if it has none."""


def _unfinished(results: Results) -> str:
    owed = presenter_of(run).games_owed(results) if (run := results.tournament) else 0
    played = len(results.games)
    if owed is None:
        return f"This run is not finished: it has played {counted(played, 'game')}, and needs more."
    return (
        f"This run is not finished: {played:,} of {played + owed:,} games have been played." if owed else ""
    )


def gather(
    results: Results, standings: Standings, *, anonymous: bool = False, unmasked: Results | None = None
) -> Contents:
    """Work out a report's contents.

    `unmasked` are the results before they were made anonymous, which hides what decides when a run ends.
    """
    breakdown, rules = break_down(results, standings), rules_of(results)
    run, own_answer = results.tournament, None
    if run and not (anonymous and competition_of(run.kind).has_private_answer):
        own_answer = presenter_of(run).answer(results, standings)
    answer = own_answer or leaders(standings)
    if anonymous:
        numbers = anonymous_numbers(results, breakdown.places)
    elif len(np.unique(results.ids)) == len(results.ids):
        numbers = results.ids
    else:
        numbers = np.arange(1, len(results.ids) + 1)
    return Contents(
        results=results,
        standings=standings,
        rules=rules if rules and rules.seats == results.games.seats else None,
        breakdown=breakdown,
        survey=survey_games(results, breakdown),
        finding=replace(answer, support=f"{answer.support} {warnings(standings)}".strip(), sentence=""),
        anonymous=anonymous,
        numbers=numbers,
        unfinished=_unfinished(unmasked or results),
    )
