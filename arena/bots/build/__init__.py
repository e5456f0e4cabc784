"""This package compiles a bot, installs its packages and makes the command that starts it."""
