import gc
import os

import numpy as np
import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "agg"
# What a test finds on standard error must not depend on which kernels happen to be cached.
os.environ["MULTICOND_COMPILE_NOTICE"] = "0"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests themselves need not be searched for garbage.


@pytest.fixture
def random():
    return np.random.default_rng(0)
