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
MIRROR_EMPTIES = 7
"""With at least this many empty cells, a position shares its table entry with its mirror image."""
BUSY = 8
"""The address of the positions that threads are searching now, by hash; 0 for a thread alone."""
# Each bitboard takes two words, the low one first.
BOTTOM = 10
CELLS = 12
GUARDS = 14
"""The spare bit above each column."""
TOP_PARITY = 16
"""The top row, and every second row below it."""
CENTRAL_ONES = 18
CENTRAL_TWOS = 20
"""The cells of the columns whose centrality has that bit."""
SIZE = 24
BUSY_SLOTS = 1 << 14

GAVE_UP = 1000
"""What the search returns in place of a score when it is stopped."""
