"""The statistics of ratings, intervals, sequential tests, tuning and pairing: arrays in, values out."""
