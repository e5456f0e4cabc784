"""One thin module a command. Heavy libraries are imported in the body of the command."""
