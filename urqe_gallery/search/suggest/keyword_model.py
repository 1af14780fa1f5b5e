"""The chance that a picture deserves a keyword, given some witnesses. Arrays in, arrays out.

Kernel ridge lets the witnesses vote, and a logistic fit turns the vote into a chance. The fits are
to simulated tagging of half the benchmark sets' classes; `benchmarks keywords` checks the others.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from urqe_gallery.arrays import Floats, Mask, sigmoid
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.ranking.calibration import EVEN_Z

# The ridge of a witness whose keywords are known, and of one that is only unlabelled.
_KNOWN_NOISE = 0.05
_UNLABELLED_NOISE = 4.0
# Added to a vote before its logarithm is taken.
_LEAST_VOTE = 0.03
# What a lone carrier is assumed to get from others like it.
_LONE_VOTE = 0.1
# Log-odds at zero, and by each of the `_vote_features`; with embeddings, and without.
_FROM_VOTES = {
    True: (4.38, (0.56, 2.63, -0.8, -6.45, -34.35, 0.97)),
    False: (2.82, (1.04, 2.44, -0.76, -8.79, -21.92, 0.4)),
}
# Log-odds by each of the `_name_features`.
_FROM_NAMES = (-1.79, 1.25, -5.01)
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
        *_vote_features(weights, inverse, witnesses),
        *_name_features(weights, named, witnesses.carries),
    )
    terms = zip((*slopes, *_FROM_NAMES), features, strict=True)
    return sigmoid(reduce(np.add, (slope * feature for slope, feature in terms)) + constant)


def _vote_features(weights: Floats, inverse: Floats, witnesses: Witnesses) -> list[Floats]:
    """The vote, and what it has to be measured against.

    Among unlabelled pictures a vote means little by itself: 0.2 is much if the carriers give each
    other no more and ordinary pictures all get 0. Leave-one-out votes tell both. They count as far
    as no tagged pictures surround the picture. Refusals count because they lower every vote.
    """
    targets, is_tagged = witnesses.carries.astype(float), witnesses.carries.any(axis=1)
    counts = targets.sum(axis=0)
    votes = (weights @ targets).clip(0)
    left_out = targets - inverse @ targets / np.diag(inverse)[:, None]
    of_carriers = ((left_out * targets).sum(axis=0) + _LONE_VOTE) / counts
    ordinary = left_out[~witnesses.is_known]
    spread = ordinary.std(axis=0) if len(ordinary) else np.zeros(len(counts))
    uncovered = (1 - weights @ is_tagged).clip(0, 1)[:, None]
    refusals = np.count_nonzero(witnesses.is_known & ~is_tagged)
    return [
        votes,
        np.log(votes + _LEAST_VOTE),
        np.log(counts),
        uncovered * of_carriers,
        uncovered * spread,
        np.log1p([refusals]),
    ]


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
