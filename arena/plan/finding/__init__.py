"""Finding bots and their files, and naming them. Nothing here runs a bot."""
