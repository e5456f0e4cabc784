import os

from hypothesis import settings

# Idle BLAS threads spin, which takes the processor from tests that run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
