"""Conditional probabilities by maximising the Unbounded Rényi Quadratic Entropy.

After C. L. Zitnick, CMU-RI-TR-03-20, 2003, to whose sections and equations the numbers in this
package refer. Arrays in, arrays out.
"""

from urqe_gallery.urqe.features import And, Feature, Not, Or
from urqe_gallery.urqe.model import Model
from urqe_gallery.urqe.next_word import NextWord
from urqe_gallery.urqe.proposals import (
    propose_from_errors,
    propose_from_frequency,
    propose_from_weights,
    prune,
)
from urqe_gallery.urqe.serendipity import serendipity

__all__ = [
    "And",
    "Feature",
    "Model",
    "NextWord",
    "Not",
    "Or",
    "propose_from_errors",
    "propose_from_frequency",
    "propose_from_weights",
    "prune",
    "serendipity",
]
