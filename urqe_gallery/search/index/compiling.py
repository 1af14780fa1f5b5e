"""Compiling the loops of a search ahead of the first click. `run.py` does it as it sets up."""

import numpy as np

from urqe_gallery.search.index import loops, region_loops
from urqe_gallery.urqe import Network
from urqe_gallery.urqe.growing.network import Weights


def compile_loops() -> None:
    """numba keeps them on disk, so every later process only loads them."""
    loops.warm_up()
    region_loops.warm_up()
    sample = Network()
    sample.records.change({0: [0, 1]}, {})
    sample.spread(0, 0.0, Weights(np.ones(1), sample.records))


if __name__ == "__main__":
    compile_loops()
