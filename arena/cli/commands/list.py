import click

from arena.errors import InputError, unknown


@click.command("list")
@click.argument("kind", metavar="games|engines")
def command(kind: str) -> None:
    """List the games with their options, or the bundled engines."""
    from arena.games import GAMES
    from arena_engines import ENGINES

    if kind == "engines":
        from arena.plan.rungs import RATED_GAME, RUNGS

        for name, summary in ENGINES.items():
            click.echo(f"{name:<11}{summary}")
        click.echo(f"\nThe ladder, with each rung's Elo at {RATED_GAME}. A rung's name is an ENGINE too.")
        for name, rung in RUNGS.items():
            click.echo(f"{name:<15}{rung.elo:>5}  {rung.engine}:{rung.limit}")
    elif kind == "games":
        for name, rules in GAMES.items():
            click.echo(f"{name:<11}{rules.summary}")
            for key, option in rules.options.items():
                setting = f"{key}={option.write(option.default)}"
                click.echo(f"{'':<13}{setting:<15} {option.valid}")
    else:
        raise InputError(unknown("list", kind, ["games", "engines"]))
