"""This package plays runs. It is the only code that writes games to a database."""
