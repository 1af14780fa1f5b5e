"""Finding one half-remembered picture: do the model's questions beat marking its best guesses?"""

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.relevance.searchers import Ours
from benchmarks.report import Report

TARGETS = 300
ROUNDS = 4
ASKED = 6
IN_VIEW = 20


def one_picture(dataset: Dataset, report: Report) -> None:
    """The searcher types the target's commonest keyword, and likes what shares most of the rest."""
    keywords = [set(own) for own in dataset.keywords]
    uses = {word: mask.sum() for word, mask in dataset.by_keyword(1, len(keywords)).items()}
    described = np.flatnonzero([len(own) >= 3 for own in keywords])
    targets = np.random.default_rng(0).choice(described, TARGETS, replace=False)
    shares = {}
    with dataset.gallery() as gallery:
        for rule in ("questions", "ranking"):
            reached = 0
            for target in targets:
                own = keywords[target]
                searcher = Ours(gallery, dataset, max(sorted(own), key=uses.__getitem__))
                for _ in range(ROUNDS):
                    if target in searcher.page(IN_VIEW):
                        break
                    questions = searcher.search.questions(ASKED) if rule == "questions" else []
                    asked = [dataset.numbers[each.path] for each in questions]
                    if target in asked:
                        break
                    for picture in asked or searcher.page(ASKED):
                        shared = len(own & keywords[picture]) / len(own | keywords[picture])
                        searcher.mark(picture, shared >= 0.5)
                else:
                    reached -= target not in searcher.page(IN_VIEW)
                reached += 1
            shares[rule] = reached / TARGETS
    report.add(
        f"One target in view after {ROUNDS} rounds of {ASKED} marks",
        f"{shares['questions']:.3f} (questions)",
        f"{shares['ranking']:.3f} (plain ranking)",
        "no worse",
        shares["questions"] >= shares["ranking"],
    )
