"""This package settles how to call a bot that speaks no protocol, and drafts the glue where it cannot."""
