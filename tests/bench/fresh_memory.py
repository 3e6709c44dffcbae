"""Keeps a virtual machine's host out of the times of long jobs."""

import mmap


def warm_up(size):
    """Touches and frees that much memory, which the job then gets.

    A host may take back memory that has been free for two seconds, and need seconds for each GB to return it.
    """
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as pages:
        pages.madvise(mmap.MADV_HUGEPAGE)
        for at in range(0, size, mmap.PAGESIZE):
            pages[at] = 1
