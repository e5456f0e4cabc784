"""The web site of a contest, and the live view of any run. This package needs the extra `serve`."""
