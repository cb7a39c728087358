"""Starting quickly, since a worker starts again after each kill."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Imports make little garbage, so the collector need not look for any."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
