"""Iterative-deepening alpha-beta."""

from arena.sdk import serve
from arena_engines.heuristics import heuristic_for
from arena_engines.plain_alphabeta import choose

if __name__ == "__main__":
    serve(choose, name="alphabeta", author="connect4-arena", new_game=heuristic_for)
