"""The bundled engines. Each is a program: `python -P -m arena_engines.NAME`."""
