"""What only history can give: sets of unrelated pictures, and pictures that no search has met."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import Dataset, note
from benchmarks.relevance.searchers import HISTORY_WEIGHTS, Ours, Peer, rbf_svm, with_history
from benchmarks.relevance.simulation import Task, from_examples, teach
from benchmarks.report import Report
from urqe_gallery import Gallery
from urqe_gallery.search.index import concepts, coselection
from urqe_gallery.search.ranking.diversify import DEFAULT_VARIETY
from urqe_gallery.signals import reach

SETS, SET_SIZE, SEARCHES_A_SET, LIKES_A_SEARCH = 40, 21, 15, 3
DIRECT_WEIGHTS = (0.8, 2.0, 6.0)
PERSONAL_FOUND, MISSED_TO_DIRECT, UNTAUGHT_LOSS = 0.65, 0.7, 0.02
OLD_SEARCHES, OLD_LIKES = 3, 12
MISSED_AFTER_HISTORY, MISSED_AFTER_IMPORT, NEW_UNTAUGHT_LOSS = 0.65, 0.8, 0.01


@contextmanager
def direct_only(weight: float = reach.PERSONAL_WEIGHT) -> Iterator[None]:
    """Links go one hop, and nothing is predicted for pictures in no record."""
    with (
        patch.dict(coselection.DAMPING, dict.fromkeys(coselection.DAMPING, 0.0)),
        patch.object(concepts, "MOST_CONCEPTS", 0),
        patch.object(reach, "PERSONAL_WEIGHT", weight),
    ):
        yield


def personal_sets(subjects: list[Task], report: Report) -> None:
    """The sets share one history with the searches for subjects."""
    for task in subjects:
        dataset, chance = task.dataset, np.random.default_rng(3)
        everything = np.arange(len(dataset.paths))
        sets = chance.permutation(everything)[: SETS * SET_SIZE].reshape(SETS, SET_SIZE)
        members = {str(number): np.isin(everything, own) for number, own in enumerate(sets)}
        personal = Task("Personal sets", dataset, members)
        lessons = [chance.choice(own, LIKES_A_SEARCH, False) for own in [*sets] * SEARCHES_A_SET]
        note(f"Searching personal sets, beside {task.name}")
        with dataset.gallery() as gallery:
            begin = partial(Ours, gallery, dataset)
            before = from_examples(task, begin, ~task.taught)[:, -1]
            records = teach(task, gallery) + _learn(gallery, dataset, lessons)
            loss = before - from_examples(task, begin, ~task.taught)[:, -1]
            if task is subjects[-1]:
                _report_personal(personal, begin, records, report)
        what = f"{task.name}: untaught lose, with personal sets in the history"
        shown = task.halves(loss, ~task.taught)
        report.add(what, shown, "", f"≤ {UNTAUGHT_LOSS}", loss.mean() <= UNTAUGHT_LOSS)


def _report_personal(task: Task, begin, records: list[list[int]], report: Report) -> None:
    def found(searcher) -> np.ndarray:
        return from_examples(task, searcher)[:, -1]

    def found_directly(weight: float) -> float:
        with direct_only(weight):
            return found(begin).mean()

    ours, vectors = found(begin), task.dataset.vectors()
    peer = max(
        found(partial(Peer, with_history(rbf_svm, records, weight), vectors)).mean()
        for weight in HISTORY_WEIGHTS
    )
    peer_shown = f"{peer:.3f} (RBF SVM with history)"
    is_met = ours.mean() >= PERSONAL_FOUND
    report.add("Personal sets: found", task.halves(ours), peer_shown, f"≥ {PERSONAL_FOUND}", is_met)
    report.add(
        "… at the shipped variety", f"{found(partial(begin, variety=DEFAULT_VARIETY)).mean():.3f}"
    )
    direct = max(map(found_directly, DIRECT_WEIGHTS))
    ratio = (1 - ours.mean()) / (1 - direct)
    report.add(
        "… missed ÷ direct co-selection's",
        f"{ratio:.3f}",
        f"{direct:.3f} found, at its best weight",
        f"≤ {MISSED_TO_DIRECT}",
        ratio <= MISSED_TO_DIRECT,
    )


def new_pictures(whole: Task, report: Report) -> None:
    """Half of each subject is old and taught. The searches are among the other half alone."""
    note(f"Searching new pictures of {whole.name}")
    dataset, chance = whole.dataset, np.random.default_rng(4)
    is_old = np.zeros(len(dataset.paths), bool)
    for members in whole.concepts.values():
        is_old[chance.permutation(np.flatnonzero(members))[: members.sum() // 2]] = True
    lessons = []
    for members in [*np.array(list(whole.concepts.values()))[whole.taught]] * OLD_SEARCHES:
        likes = chance.permutation(np.flatnonzero(members & is_old))[:OLD_LIKES]
        lessons.append([*likes, chance.choice(np.flatnonzero(~members & is_old))])
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=dataset.cache)))
        moved, libraries = _split(dataset, is_old, scratch)
        both, old, new = (stack.enter_context(Gallery.open(each)) for each in libraries)
        task = Task(whole.name, moved, {k: own & ~is_old for k, own in whole.concepts.items()})

        def found(gallery: Gallery, **options) -> np.ndarray:
            begin = partial(Ours, gallery, moved, folder=scratch / "new", **options)
            return from_examples(task, begin)[:, -1]

        before, alone = found(both), found(new)
        varied_before = found(both, variety=DEFAULT_VARIETY)
        records = _learn(both, moved, lessons)
        _compare(task, "after history", before, found(both), MISSED_AFTER_HISTORY, report)
        varied = found(both, variety=DEFAULT_VARIETY)
        _compare(task, "… at the shipped variety", varied_before, varied, None, report)
        _learn(old, moved, lessons)
        old.export_model(scratch / "model.npz")
        assert new.import_model(scratch / "model.npz").matched == 0
        _compare(task, "after an import", alone, found(new), MISSED_AFTER_IMPORT, report)
    rule = with_history(rbf_svm, records, HISTORY_WEIGHTS[1])
    peer = from_examples(task, partial(Peer, rule, dataset.vectors(), allowed=~is_old))[:, -1]
    shown = f"{peer[task.taught].mean():.3f} (RBF SVM with history)"
    report.add(f"New pictures, {task.name}: found", "", shown)


def _compare(task: Task, what: str, before, after, target: float | None, report: Report) -> None:
    taught = task.taught
    ratios = [
        (1 - after[rows].mean()) / (1 - before[rows].mean())
        for rows in (taught, taught & ~task.held_out, taught & task.held_out)
    ]
    verdict = (f"≤ {target}", ratios[0] <= target) if target else ()
    ours = "{:.3f} ({:.3f} / {:.3f})".format(*ratios)
    found = f"found {before[taught].mean():.3f} → {after[taught].mean():.3f}"
    report.add(f"New pictures, {task.name}: missed ÷ before, {what}", ours, found, *verdict)
    loss = (before - after)[~taught]
    verdict = (f"≤ {NEW_UNTAUGHT_LOSS}", loss.mean() <= NEW_UNTAUGHT_LOSS) if target else ()
    report.add("… untaught lose", task.halves(loss, ~taught), "", *verdict)


def _split(dataset: Dataset, is_old: np.ndarray, scratch: Path) -> tuple[Dataset, list[Path]]:
    """The pictures in two folders, and libraries of both, of the old one and of the new one."""
    folders = [scratch / "old", scratch / "new"]
    paths = [folders[not old] / path.name for path, old in zip(dataset.paths, is_old, strict=True)]
    for source, path in zip(dataset.paths, paths, strict=True):
        path.parent.mkdir(exist_ok=True)
        shutil.copyfile(source, path)
    libraries = [scratch / f"library of {name}" for name in ("both", "old", "new")]
    # From the indexed library, whose vectors then serve again.
    with Gallery.open(shutil.copytree(dataset.indexed(), libraries[0])) as gallery:
        for folder in folders:
            gallery.index(folder)
        gallery.folders.remove(dataset.paths[0].parent)
    for library, unwanted in zip(libraries[1:], reversed(folders), strict=True):
        with Gallery.open(shutil.copytree(libraries[0], library)) as gallery:
            gallery.folders.remove(unwanted)
            gallery.tidy()
    return Dataset(dataset.name, dataset.source, dataset.cache, dataset.names, paths), libraries


def _learn(gallery: Gallery, dataset: Dataset, lessons: list) -> list[list[int]]:
    for likes in lessons:
        search = gallery.search()
        search.mark([dataset.paths[each] for each in likes], 1.0)
        search.finish()
    gallery.tidy()
    return [list(map(int, likes)) for likes in lessons]
