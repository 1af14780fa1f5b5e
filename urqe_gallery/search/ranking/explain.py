"""Why a picture was suggested: the terms of its score, put into words."""

from collections.abc import Iterator

import numpy as np

from urqe_gallery.library.history import History
from urqe_gallery.paths import printable
from urqe_gallery.search.index.coselection import picture_variable
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.ranking.ranker import Ranker
from urqe_gallery.search.results import Reason, ReasonKind

# A term below this share of the largest is not worth a sentence.
_LEAST_SHARE = 0.1
_MOST_REASONS = 6
_SENTENCES: dict[ReasonKind, str] = {
    "keyword": "Has the keyword “{}”",
    "name": "Its name, folder, caption or keywords match “{}”",
    "meaning": "Looks like “{}”",
    "remembered": "Goes with “{}” in your past searches and keywords",
    "colour": "Holds the colour you picked",
}


def reasons(memory: Memory, ranker: Ranker, picture: int) -> list[Reason]:
    """What raised the picture, strongest first."""
    terms = {cause: float(values[picture]) for cause, values in ranker.prior.causes.items()}
    found = [
        Reason(kind, _SENTENCES[kind].format(text), weight)
        for (kind, text), weight in terms.items()
        # Carrying the keyword says all that its name and history would.
        if kind not in ("name", "remembered") or not terms["keyword", text]
    ]
    found += _from_marks(memory, ranker, picture)
    found.sort(key=lambda reason: -reason.weight)
    floor = _LEAST_SHARE * max(found[0].weight, 0) if found else 0
    return [reason for reason in found if reason.weight > floor][:_MOST_REASONS]


def _from_marks(memory: Memory, ranker: Ranker, picture: int) -> Iterator[Reason]:
    evidence = ranker.evidence
    content = evidence.codes.kernel(memory.catalogue.codes, np.array([picture]))[:, 0]
    by_look = ranker.weights * content
    by_history = ranker.weights * evidence.history_of(np.array([picture]))[:, 0]
    is_hint = evidence.is_hint
    yield Reason(
        "look", "Resembles the pictures that stand for this search", by_look[is_hint].sum()
    )
    # A dislike also has a positive term, where the picture is its opposite: not a reason to give.
    likes = np.flatnonzero((ranker.targets > 0) & ~is_hint)
    strongest = likes[np.argsort(-np.maximum(by_look, by_history)[likes])[:_MOST_REASONS]]
    paths = memory.pictures.paths(evidence.pictures[strongest].tolist())
    for row in strongest:
        mark = evidence.marks[row]
        path = paths.get(mark.picture) if mark.picture else mark.outside
        if path is None:
            continue
        name = printable(path.name)
        yield Reason("look", f"Resembles {name}, which you liked", float(by_look[row]), path)
        if mark.picture and by_history[row] > 0:
            sentence = _link_sentence(memory, picture, mark.picture, name)
            yield Reason("history", sentence, float(by_history[row]), path)


def _link_sentence(memory: Memory, picture: int, liked: int, name: str) -> str:
    searches = memory.network.shared_searches(picture_variable(picture), picture_variable(liked))
    if not searches:
        shared = memory.store.database.column(
            "SELECT name FROM tags JOIN words ON id = word WHERE picture IN (?, ?)"
            " GROUP BY word HAVING count(*) = 2 ORDER BY key",
            picture,
            liked,
        )
        keywords = ", ".join(f"“{keyword}”" for keyword in shared)
        return (
            f"Shares {keywords} with {name}" if shared else f"Is linked to {name} by other searches"
        )
    title = History(memory.store).get(searches[-1]).title
    others = f" and {len(searches) - 1} more" if len(searches) > 1 else ""
    return f"Was liked together with {name} in the search “{title}”{others}"
