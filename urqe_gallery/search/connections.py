"""What the network has learned, for looking at: neighbourhoods, and keywords that act alike."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from urqe_gallery.library.database import EACH, listed
from urqe_gallery.library.paths import printable
from urqe_gallery.library.spelling import LEVEL, key_of
from urqe_gallery.search.memory import Memory
from urqe_gallery.search.network import picture_variable, word_variable

# Weaker links would only clutter a drawing.
_FAINTEST_EDGE = 0.05
_SYNONYM_COSINE = 0.8
# A keyword used less often than this has weights too thin to compare.
_FEWEST_USES = 5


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


def neighbourhood(memory: Memory, centre: int, count: int) -> Neighbourhood:
    """The variables that `centre` is linked to most strongly, and the links among them."""
    with memory.current():
        around = _strengths(memory, centre)
        strongest = sorted(around, key=around.__getitem__, reverse=True)
        # Keywords explain a cluster of pictures, so the pictures must not crowd them out.
        words = [variable for variable in strongest if variable % 2][: count // 3]
        nodes = describe(memory, [centre, *words, *strongest[: 2 * count]])
        variables = list(nodes)[: count + 1]
        links = [around, *(_strengths(memory, variable) for variable in variables[1:])]
    pairs = combinations(range(len(variables)), 2)
    edges = [(a, b, min(links[a].get(variables[b], 0), 1.0)) for a, b in pairs]
    visible = [edge for edge in edges if edge[2] > (_FAINTEST_EDGE if edge[0] else 0)]
    return Neighbourhood([nodes[variable] for variable in variables], visible)


def synonyms(memory: Memory, count: int) -> list[list[str]]:
    """Groups of keywords whose weights are alike (thesis 4.2.3), the most used first in each."""
    from urqe_gallery.urqe import propose_from_weights

    rows = memory.store.database.rows("SELECT id, name FROM words WHERE NOT is_phrase")
    names = {word_variable(word): name for word, name in rows}
    with memory.current():
        counts = dict(zip(names, memory.network.counts(np.array(list(names), int)), strict=True))
        used = [variable for variable in names if counts[variable] >= _FEWEST_USES]
        features = propose_from_weights(memory.network.model, used, _SYNONYM_COSINE) if used else []
    groups = [sorted(each.variables, key=lambda v: -counts[v]) for each in features]
    named = [[names[variable] for variable in group] for group in groups]
    return [group for group in named if not _is_family(group)][:count]


def describe(memory: Memory, variables: list[int]) -> dict[int, Node]:
    """The nodes of these variables, in order, without those of hidden pictures."""
    paths = memory.pictures.paths(each // 2 for each in variables if each % 2 == 0)
    nodes = {picture_variable(id_): Node(printable(path.name), path) for id_, path in paths.items()}
    query = f"SELECT id, name, is_phrase FROM words WHERE id IN {EACH}"
    words = memory.store.database.rows(query, listed(each // 2 for each in variables if each % 2))
    nodes |= {word_variable(id_): Node(name, None, bool(flag)) for id_, name, flag in words}
    return {variable: nodes[variable] for variable in variables if variable in nodes}


def _strengths(memory: Memory, variable: int) -> dict[int, float]:
    links = memory.network.links(variable)
    variables = np.concatenate([picture_variable(links.pictures), word_variable(links.words)])
    strengths = np.concatenate([links.to_pictures, links.to_words])
    is_positive = strengths > 0
    return dict(zip(variables[is_positive].tolist(), strengths[is_positive].tolist(), strict=True))


def _is_family(names: list[str]) -> bool:
    """Whether one keyword is another's ancestor, which the user has arranged on purpose."""
    pairs = combinations(sorted(map(key_of, names)), 2)
    return any(child.startswith(parent + LEVEL) for parent, child in pairs)
