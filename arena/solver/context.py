"""The layout of the array of integers through which Python and the compiled search talk."""

NODES = 0
NODE_LIMIT = 1
"""The index of the count of nodes at which the search gives up."""
TABLE = 2
"""The index of the table's address."""
BUCKET_MASK = 3
WIDTH = 4
HEIGHT = 5
CONNECT = 6
MIRROR_EMPTIES = 7
"""The index of the fewest empty cells with which a position shares its table entry with its mirror image."""
BUSY = 8
"""The index of the address of the hashes that threads are searching now. The address is 0 for a lone thread.
"""
# Each bitboard takes two words, the low one first.
BOTTOM = 10
CELLS = 12
GUARDS = 14
"""The index of the bitboard that has the spare bit above each column."""
TOP_PARITY = 16
"""The index of the bitboard that has the top row and every second row below it."""
CENTRAL_ONES = 18
CENTRAL_TWOS = 20
"""The indexes of two bitboards that give each column a centrality from 0 to 3: its low bit, and its high bit.
"""
SIZE = 24
BUSY_SLOTS = 1 << 14

GAVE_UP = 1000
"""What the search returns in place of a score when it is stopped."""
