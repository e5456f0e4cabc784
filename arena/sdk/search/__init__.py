"""This package finds how to call a Python bot that speaks no protocol, by experiment.

Signs in the source only suggest *guesses*: which function moves, what board it takes and what its answer
means. Each guess is written as an ordinary adapter and tried on positions that have one right answer, and
only those answers prove it. The search runs the bot's code, so it has a process of its own, under the bot's
own Python and in its sandbox.
"""
