"""What was chosen together with a picture or word, as a graph to draw."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from urqe_gallery.library.records import picture_variable, word_variable
from urqe_gallery.paths import printable
from urqe_gallery.search.index.index import Index

# Weaker links would only clutter a drawing.
_FAINTEST_EDGE = 0.05


@dataclass(frozen=True)
class Node:
    """A picture, which has a `path`, or else a keyword or a phrase."""

    name: str
    path: Path | None = None
    is_phrase: bool = False


@dataclass(frozen=True)
class Neighbourhood:
    """`nodes[0]` is the centre. An edge is two positions in `nodes` and a strength up to 1."""

    nodes: list[Node]
    edges: list[tuple[int, int, float]]


def neighbourhood(index: Index, centre: int, count: int) -> Neighbourhood:
    """The variables that `centre` is linked to most strongly, and the links among them."""
    with index.current():
        around = _strengths(index, centre)
        strongest = sorted(around, key=around.__getitem__, reverse=True)
        # Keywords explain a cluster of pictures, so the pictures must not crowd them out.
        words = [variable for variable in strongest if variable % 2][: count // 3]
        nodes = describe(index, [centre, *words, *strongest[: 2 * count]])
        variables = list(nodes)[: count + 1]
        links = [around, *(_strengths(index, variable) for variable in variables[1:])]
    pairs = combinations(range(len(variables)), 2)
    edges = [(a, b, min(links[a].get(variables[b], 0), 1.0)) for a, b in pairs]
    visible = [edge for edge in edges if edge[2] > (_FAINTEST_EDGE if edge[0] else 0)]
    return Neighbourhood([nodes[variable] for variable in variables], visible)


def describe(index: Index, variables: list[int]) -> dict[int, Node]:
    """The nodes of these variables, in order, without those of hidden pictures."""
    paths = index.pictures.paths(each // 2 for each in variables if each % 2 == 0)
    nodes = {picture_variable(id_): Node(printable(path.name), path) for id_, path in paths.items()}
    words = index.words.describe(each // 2 for each in variables if each % 2)
    nodes |= {word_variable(id_): Node(name, None, flag) for id_, (name, flag) in words.items()}
    return {variable: nodes[variable] for variable in variables if variable in nodes}


def _strengths(index: Index, variable: int) -> dict[int, float]:
    links = index.coselection.links(variable)
    variables = np.concatenate([picture_variable(links.pictures), word_variable(links.words)])
    strengths = np.concatenate([links.to_pictures, links.to_words])
    is_positive = strengths > 0
    return dict(zip(variables[is_positive].tolist(), strengths[is_positive].tolist(), strict=True))
