"""Finding a concept from one example, before and after the library has a history."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.datasets import note
from benchmarks.relevance.learning import direct_only
from benchmarks.relevance.searchers import HISTORY_WEIGHTS, PEERS, Ours, Peer, nearest, with_history
from benchmarks.relevance.simulation import PAGES, Task, from_examples, teach
from benchmarks.report import Report
from urqe_gallery.search.ranking.diversify import DEFAULT_VARIETY

BEFORE, AFTER = "Ours, no history", "Ours, after history"
DIRECT = "Ours, direct co-selection only"
VARIED = ", at the shipped variety"
TAUGHT_PEERS = [f"{name} with history" for name in PEERS]
MISSED_BEFORE = 0.78
MISSED_AFTER = 0.42
UNTAUGHT_LOSS = 0.01
# The share found by a plain HSV histogram under this model: taught half, other half, and the
# taught half after history.
HISTOGRAM_FOUND = {
    "Corel keywords": (0.220, 0.165, 0.273),
    "Corel folders": (0.343, 0.378, 0.430),
    "Grocery": (0.552, 0.513, 0.721),
}

Curves = dict[str, np.ndarray]


def by_colour(tasks: list[Task], report: Report) -> None:
    for task in tasks:
        ours, _ = _ours(task, colour_only=True)
        peer = from_examples(task, partial(Peer, nearest, task.dataset.vectors("colour")))
        taught, other, after = HISTOGRAM_FOUND[task.name]
        for name, floors in ((BEFORE, (taught, other)), (AFTER, (after,))):
            halves = _halves(task, ours[name])
            report.add(
                f"Colour only, {task.name}: {name.removeprefix('Ours, ')}",
                _shown(halves),
                f"{_shown(_halves(task, peer))} (nearest)",
                f"> {_shown(floors)}",
                all(found > floor for found, floor in zip(halves, floors, strict=False)),
            )


def by_meaning(tasks: list[Task], report: Report, plot: Path) -> None:
    results = {task.name: _everyone(task) for task in tasks}
    for task in tasks:
        _report_task(task, results[task.name], report)
    everyday = tasks[-1]
    for name, peers in ((BEFORE, PEERS), (AFTER, TAUGHT_PEERS)):
        ratio = _missed_ratio(
            results[everyday.name], name, everyday.taught | (name == BEFORE), peers
        )
        report.add(
            f"Everyday: missed ÷ best peer's, like with like, {name.removeprefix('Ours, ')}",
            f"{ratio:.3f}",
        )
    _plot(tasks, results, plot)
    tasks = tasks[:-1]
    for name, target in ((BEFORE, MISSED_BEFORE), (AFTER, MISSED_AFTER)):
        for part, chosen in (
            ("all concepts", lambda task: task.held_out | True),
            ("tuning half", lambda task: ~task.held_out),
            ("held-out half", lambda task: task.held_out),
        ):
            ratios = [
                _missed_ratio(
                    results[task.name], name, chosen(task) & (task.taught | (name == BEFORE))
                )
                for task in tasks
            ]
            mean = float(np.exp(np.log(ratios).mean()))
            verdict = (f"≤ {target}", mean <= target) if part == "all concepts" else ()
            what = f"Missed ÷ best peer's, {name.removeprefix('Ours, ')}, {part}"
            report.add(what, f"{mean:.3f}", "", *verdict)
    ratios = [_missed_ratio(results[t.name], AFTER, t.taught, TAUGHT_PEERS) for t in tasks]
    report.add("Missed ÷ best peer's, both with history", f"{np.exp(np.log(ratios).mean()):.3f}")


def _ours(task: Task, colour_only: bool) -> tuple[Curves, list[list[int]]]:
    note(f"Searching {task.name}{', colour only' * colour_only}")
    with task.dataset.gallery(colour_only) as gallery:
        begin = partial(Ours, gallery, task.dataset)
        varied = partial(begin, variety=DEFAULT_VARIETY)
        curves = {BEFORE: from_examples(task, begin)}
        if not colour_only:
            curves[BEFORE + VARIED] = from_examples(task, varied)
        records = teach(task, gallery)
        curves[AFTER] = from_examples(task, begin)
        if not colour_only:
            curves[AFTER + VARIED] = from_examples(task, varied)
            with direct_only():
                curves[DIRECT] = from_examples(task, begin)
        return curves, records


def _everyone(task: Task) -> Curves:
    curves, records = _ours(task, colour_only=False)
    vectors = task.dataset.vectors()
    for (name, rule), taught in zip(PEERS.items(), TAUGHT_PEERS, strict=True):
        curves[name] = from_examples(task, partial(Peer, rule, vectors))
        peers = [partial(Peer, with_history(rule, records, w), vectors) for w in HISTORY_WEIGHTS]
        tries = [from_examples(task, peer, task.taught) for peer in peers]
        chosen = int(np.argmax([found[:, -1].mean() for found in tries]))
        curves[taught] = np.zeros_like(curves[name])
        curves[taught][task.taught] = tries[chosen]
        curves[taught][~task.taught] = from_examples(task, peers[chosen], ~task.taught)
    return curves


def _report_task(task: Task, curves: Curves, report: Report) -> None:
    halves = {name: _halves(task, found) for name, found in curves.items()}
    for name in (*PEERS, *TAUGHT_PEERS):
        report.add(f"{task.name}: {name}", "", _shown(halves[name]))
    leads = all(np.all(halves[BEFORE] >= halves[name]) for name in PEERS)
    report.add(f"{task.name}: no history", _shown(halves[BEFORE]), "", "ahead of all five", leads)
    loss = halves[BEFORE][1] - halves[AFTER][1]
    holds = loss <= UNTAUGHT_LOSS and all(halves[AFTER][0] >= halves[p][0] for p in TAUGHT_PEERS)
    target = "ahead; untaught lose ≤ 0.01"
    report.add(f"{task.name}: after history", _shown(halves[AFTER]), "", target, holds)
    for name in (DIRECT, BEFORE + VARIED, AFTER + VARIED):
        report.add(f"{task.name}: {name.removeprefix('Ours, ')}", _shown(halves[name]))


def _halves(task: Task, found: np.ndarray) -> np.ndarray:
    return np.array([found[task.taught, -1].mean(), found[~task.taught, -1].mean()])


def _shown(shares) -> str:
    return " / ".join(f"{share:.3f}" for share in shares)


def _missed_ratio(curves: Curves, name: str, concepts: np.ndarray, peers=PEERS) -> float:
    missed = {each: 1 - curves[each][concepts, -1].mean() for each in (name, *peers)}
    return missed[name] / min(missed[peer] for peer in peers)


def _plot(tasks: list[Task], results: dict[str, Curves], path: Path) -> None:
    from matplotlib.figure import Figure

    styles = {
        AFTER: {"color": "#0b57d0", "linewidth": 2.5},
        BEFORE: {"color": "#0b57d0", "linewidth": 2.5, "linestyle": "--"},
        "RBF SVM with history": {"color": "#c26401"},
        "RBF SVM": {"color": "#c26401", "linestyle": "--"},
        "Rocchio": {"color": "#555555", "linestyle": "--"},
        "Vector sum": {"color": "#555555", "linestyle": "-."},
        "Nearest": {"color": "#555555", "linestyle": ":"},
    }
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    panels = figure.subplots(1, len(tasks), sharey=True)
    for panel, task in zip(panels, tasks, strict=True):
        for name, style in styles.items():
            found = results[task.name][name][task.taught].mean(axis=0)
            panel.plot(range(PAGES + 1), [0, *found], label=name, **style)
        panel.set(title=task.name, xlabel="Pages of ten marked", ylim=(0, 1), xlim=(0, PAGES))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Share found, taught concepts")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
    note(f"The learning curves are in {path}")
