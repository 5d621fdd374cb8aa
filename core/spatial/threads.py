"""Keeps linear algebra on one thread, so that the work can be split by term or fold instead.

BLAS threads wait on each other whenever another program wants a core, which can make small fits
several times slower, and their number changes the last bits of a result.
"""

import functools
from contextlib import AbstractContextManager

import scipy.linalg  # noqa: F401 (SciPy may bring its own BLAS, which must be loaded to be found)
from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager:
    return _controller().limit(limits=1, user_api="blas")


@functools.cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
