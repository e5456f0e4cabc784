"""The site of a contest, and the live view of any run. It needs the extra `serve`."""
