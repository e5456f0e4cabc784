"""The site of `arena board`, on which a person plays, explores positions and asks engines about them.

The page keeps the line of play and sends it with each request, so the server holds no game.
"""
