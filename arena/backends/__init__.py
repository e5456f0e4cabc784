"""Where games are played: jobs in, records out, and nothing else."""
