"""Conditional probabilities by maximising the Unbounded Rényi Quadratic Entropy.

After C. L. Zitnick, CMU-RI-TR-03-20, 2003, to whose sections and equations the numbers in this
package refer. Arrays in, arrays out.

The app runs `ipm.py` and `growing/network.py` on every click, the rest of `growing/` for exports,
and `fitted/` for next words, synonyms and graphs. `reference/` and `features.py` serve only the
thesis's experiments, as does most of `proposals.py`. `Model` is the door to all but the first two.
"""

from urqe_gallery.urqe.features import And, Feature, Not, Or
from urqe_gallery.urqe.growing.network import Network
from urqe_gallery.urqe.ipm import Ipm, serendipity, varied_order
from urqe_gallery.urqe.model import Model
from urqe_gallery.urqe.next_word import NextWord
from urqe_gallery.urqe.proposals import (
    propose_from_errors,
    propose_from_frequency,
    propose_from_weights,
    prune,
)
