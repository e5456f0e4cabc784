"""This package reads and checks what the user asked for: the options, and the engines as they were
written.
"""
