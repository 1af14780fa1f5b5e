"""The chance that a picture deserves a keyword, given some witnesses. Arrays in, arrays out.

Kernel ridge lets the witnesses vote, and a logistic fit turns the vote into a chance. The fits are
to simulated tagging of half the benchmark sets' classes; `benchmarks keywords` checks the others.
"""

from dataclasses import dataclass

import numpy as np

from urqe_gallery.arrays import Floats, Mask, sigmoid
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.ranking.calibration import EVEN_Z

# The ridge of a witness whose keywords are known, and of one that is only unlabelled.
_KNOWN_NOISE = 0.1
_UNLABELLED_NOISE = 4.0
# Added to a vote before its logarithm is taken.
_LEAST_VOTE = 0.03
# What a lone carrier is assumed to get from others like it.
_LONE_VOTE = 0.1
# Log-odds at zero, and by each of the `_vote_features`; with embeddings, and without.
_FROM_VOTES = {
    True: (2.86, (1.8, 2.19, -0.59, -12.93)),
    False: (2.86, (1.8, 2.19, -0.59, -12.93)),
}
# Log-odds by each of the `_name_features`.
_FROM_NAMES = (-2.26, 1.35, -4.66)
# A name is half trusted when its carriers have this mean z-score, and the slope of both sigmoids.
_HALF_TRUSTED_Z = 1.0
_Z_SLOPE = 1.5
_Z_RANGE = (-1.0, 6.0)


@dataclass(frozen=True)
class Witnesses:
    """Pictures that vote. `carries` is witnesses × keywords, and each keyword has a carrier.

    One that `is_known` counts against the keywords that it lacks. The others are a sample of the
    library: they only show what is ordinary.
    """

    codes: Codes
    carries: Mask
    is_known: Mask


def chances(pictures: Codes, witnesses: Witnesses, named: Floats, has_embedding: bool) -> Floats:
    """Pictures × keywords.

    `named` has a row for each picture and then each witness: its z-score for each keyword's name,
    or NaN where either has no embedding.
    """
    noise = np.where(witnesses.is_known, _KNOWN_NOISE, _UNLABELLED_NOISE)
    inverse = np.linalg.inv(witnesses.codes.kernel(witnesses.codes) + np.diag(noise))
    weights = pictures.kernel(witnesses.codes) @ inverse
    constant, slopes = _FROM_VOTES[has_embedding]
    features = (
        *_vote_features(weights, inverse, witnesses.carries),
        *_name_features(weights, named, witnesses.carries),
    )
    terms = zip((*slopes, *_FROM_NAMES), features, strict=True)
    return sigmoid(np.sum([slope * feature for slope, feature in terms], axis=0) + constant)


def _vote_features(weights: Floats, inverse: Floats, carries: Mask) -> list[Floats]:
    """The vote and its logarithm, that of the number of carriers, and the bar that they set.

    Among unlabelled pictures a vote means little by itself: 0.2 is much if the carriers give each
    other no more, and little if they give 0.8. So their leave-one-out votes are the bar, as far as
    no tagged pictures surround the picture.
    """
    targets = carries.astype(float)
    counts = targets.sum(axis=0)
    votes = (weights @ targets).clip(0)
    left_out = targets - inverse @ targets / np.diag(inverse)[:, None]
    bar = ((left_out * targets).sum(axis=0) + _LONE_VOTE) / counts
    uncovered = (1 - weights @ carries.any(axis=1)).clip(0, 1)
    sizes = np.broadcast_to(np.log(counts), votes.shape)
    return [votes, np.log(votes + _LEAST_VOTE), sizes, np.outer(uncovered, bar)]


def _name_features(weights: Floats, named: Floats, carries: Mask) -> list[Floats]:
    """Trust in the name, the picture's z-score, and how far the witnesses had shown as much.

    A name is trusted as far as its carriers look like it, so "dog" counts and "Client A" does not.
    """
    own, theirs = np.split(np.nan_to_num(named), [len(weights)])
    is_own_known, is_known = np.split(~np.isnan(named), [len(weights)])
    usual = (theirs * carries).sum(axis=0) / (is_known & carries).sum(axis=0).clip(1)
    trust = is_own_known * sigmoid(_Z_SLOPE * (usual - _HALF_TRUSTED_Z))
    foreseen = weights @ sigmoid(_Z_SLOPE * (theirs - EVEN_Z))
    return [trust, trust * own.clip(*_Z_RANGE), trust * foreseen]
