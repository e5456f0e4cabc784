"""Adapters for the shapes that course submissions commonly have.

Each module gives `choose(bot, state, turn)`, which calls the submission, and `SIGNS`, a regular expression
that recognises such a submission's source.
"""
