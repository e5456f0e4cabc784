"""The layout of the array of integers through which Python and the compiled search talk."""

NODES = 0
NODE_LIMIT = 1
"""The search gives up past this count."""
TABLE = 2
"""The address of the table."""
BUCKET_MASK = 3
WIDTH = 4
HEIGHT = 5
CONNECT = 6
BOTTOM = 7
CELLS = 8
GUARDS = 9
"""The spare bit above each column."""
TOP_PARITY = 10
"""The top row, and every second row below it."""
MIRROR_EMPTIES = 11
"""With at least this many empty cells, a position shares its table entry with its mirror image."""
CENTRAL_ONES = 12
CENTRAL_TWOS = 13
"""The cells of the columns whose centrality has that bit."""
BUSY = 14
"""The address of the positions that threads are searching now, by hash; 0 for a thread alone."""
SIZE = 16
BUSY_SLOTS = 1 << 14

GAVE_UP = 1000
"""What the search returns in place of a score when it is stopped."""
