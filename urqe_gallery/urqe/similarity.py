"""Finding functions that play the same part in the network (4.2.3)."""

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Integers
from urqe_gallery.urqe.fitted.rln import SparseNetwork
from urqe_gallery.urqe.inference import Inference


def similar_pairs(
    inference: Inference, variables: Integers, threshold: float, fewest_weights: int
) -> list[tuple[int, int, float]]:
    """Pairs whose outgoing weights have a cosine (4.8) of at least `threshold`, closest first.

    The two weights between a pair are left out of its cosine. Each would face the other's
    self-weight of zero, and so make two variables look less alike the more they go together.
    """
    network = inference.network
    if isinstance(network, SparseNetwork):
        columns = network.weight_columns(variables)
    else:
        columns = sparse.csc_array(network.weights[:, variables])
    has_enough = np.diff(columns.indptr) >= fewest_weights
    variables = variables[has_enough]
    columns = columns[:, np.flatnonzero(has_enough)]

    products = sparse.coo_array(sparse.triu(columns.T @ columns, k=1))
    if products.nnz == 0:
        return []
    first, second = products.row, products.col
    squares = columns.power(2).sum(axis=0)
    between = sparse.csr_array(columns)[variables]
    first_squares = squares[first] - between[second, first] ** 2
    second_squares = squares[second] - between[first, second] ** 2
    lengths = np.sqrt(np.maximum(first_squares * second_squares, np.finfo(float).eps ** 2))
    cosines = np.minimum(products.data / lengths, 1.0)

    close = np.flatnonzero(cosines >= threshold)
    close = close[np.lexsort((second[close], first[close], -cosines[close]))]
    return [(int(variables[first[i]]), int(variables[second[i]]), float(cosines[i])) for i in close]
