"""Adapters for the shapes that course submissions commonly have.

Each module gives `choose(bot, state, turn)`, which calls the submission, and `SIGNS`, a regular expression
that recognises such a submission's source.

An adapter's text is part of the version of every bot that it calls. So even a reworded comment here makes
those bots new players, whose stored games are played again.
"""
