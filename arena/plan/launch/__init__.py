"""Making a bot that was found ready to start: its protocol, its compiled form and its command."""
