"""Progress bars for slow work."""

import sys
from collections.abc import Iterable
from functools import cache

lazy from tqdm import tqdm
lazy from tqdm.std import TqdmDefaultWriteLock

DELAY_SECONDS = 2.0


def progress(label: str, items: Iterable | None = None, total: int | None = None) -> tqdm:
    """Create a progress bar that appears after two seconds, in a notebook or on a terminal.

    Parameters
    ----------
    label : str
        A description of the work.
    items : iterable, optional
        The items to iterate over. Without them, call `update` on the bar after each step.
    total : int, optional
        The number of steps, if `items` has no length.

    Returns
    -------
    tqdm
        The bar, to iterate over or to use in a `with` block.

    Examples
    --------
    >>> from nbhelpers.progress import progress
    >>> sum(progress("Adding", range(4)))
    6
    """
    in_notebook = "ipykernel" in sys.modules
    return _create_bar_class()(
        items,
        label,
        total,
        leave=False,
        delay=DELAY_SECONDS,
        file=sys.stdout if in_notebook else None,  # Jupyter shows stderr as an error
        position=0 if in_notebook else None,  # and cannot move the cursor between nested bars
        disable=False if in_notebook else None,  # None disables the bar unless stderr is a TTY
    )


@cache
def _create_bar_class() -> type[tqdm]:
    """Return tqdm without its multiprocessing lock, whose child process delays a kernel restart."""

    class ProgressBar(tqdm):
        pass

    ProgressBar.set_lock(TqdmDefaultWriteLock.th_lock)
    return ProgressBar
