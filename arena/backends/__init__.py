"""The back ends, which play jobs on this machine or on a cluster and give back their records."""
