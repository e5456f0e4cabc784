"""Standings as plain values, for `arena rate --json` and `standings.csv`."""

from arena.analysis.standings import Player, Standings


def _rounded(value: float | None, digits: int = 3) -> float | None:
    # Adding 0 turns -0.0 into 0.0.
    return None if value is None else round(value, digits) + 0.0


def player_fields(player: Player) -> dict[str, object]:
    return {
        "rank": player.rank,
        "name": player.name,
        "elo": _rounded(player.elo),
        "low": _rounded(player.low),
        "high": _rounded(player.high),
        "games": player.games,
        "points": _rounded(player.points, 6),
        "score": _rounded(player.score, 6),
        "wins": player.wins,
        "draws": player.draws,
        "losses": player.losses,
        "forfeits": player.forfeits,
        "los": _rounded(player.stronger_than_next, 6),
        "rough": player.rough,
        "limit": player.limit,
        "version": player.version,
    }


def summary(standings: Standings) -> dict[str, object]:
    pools = [
        {
            "seat_advantage": [_rounded(advantage) for advantage in pool.seat_advantage],
            "players": [player_fields(player) for player in pool.players],
        }
        for pool in standings.pools
    ]
    unranked = [{"name": bot.name, "reason": bot.reason} for bot in standings.unranked]
    return {"pools": pools, "unranked": unranked, "notes": list(standings.notes)}
