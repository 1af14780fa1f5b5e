"""How well keywords are suggested: Corel-5k's standard split, and few examples of groceries."""

import json

import numpy as np

from benchmarks.datasets import Dataset, require_model
from benchmarks.report import Options, Report

F1_TARGET = 0.56
SUGGESTED = 5
EXAMPLES = (1, 5, 20)


def run(options: Options) -> Report:
    require_model()
    report = Report()
    if options.wants("corel"):
        _corel(Dataset.load(options, "corel5k"), report)
    if options.wants("grocery"):
        _grocery(Dataset.load(options, "grocery"), report)
    return report


def _corel(dataset: Dataset, report: Report) -> None:
    """Precision and recall are averaged over the words, and F1 is taken of the two means."""
    split = json.loads((dataset.source / "split.json").read_bytes())
    words = split["vocab260"]
    is_training = np.isin(dataset.names, split["train"])
    tests = np.flatnonzero(np.isin(dataset.names, split["test"]))
    truth = np.array([[word in own for word in words] for own in dataset.keywords])
    with dataset.gallery() as gallery:
        for word, members in zip(words, truth.T, strict=True):
            gallery.tag([dataset.paths[i] for i in np.flatnonzero(members & is_training)], word)
        gallery.understand()
        offered = [gallery.advice.keywords_for(dataset.paths[i], SUGGESTED) for i in tests]
    ours = np.array([np.isin(words, [each.name for each in own]) for own in offered])
    vectors = dataset.vectors()
    # The peer: keywords of the five nearest tagged pictures, the nearest counting most.
    nearest = np.argsort(-vectors[tests] @ vectors[is_training].T)[:, :SUGGESTED]
    votes = (truth[is_training][nearest] / np.arange(1, SUGGESTED + 1)[:, None]).sum(axis=1)
    peer = np.zeros_like(ours)
    np.put_along_axis(peer, np.argsort(-votes)[:, :SUGGESTED], True, axis=1)
    scores = [_scores(chosen, truth[tests]) for chosen in (ours, peer & (votes > 0))]
    for name, own, other in zip(("precision", "recall", "F1"), *scores, strict=True):
        verdict = (f"≥ {F1_TARGET}", own >= F1_TARGET) if name == "F1" else ()
        report.add(f"Corel-5k {name}", f"{own:.3f}", f"{other:.3f} (5 nearest)", *verdict)


def _scores(chosen: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    right = (chosen & truth).sum(axis=0)
    precision = (right / chosen.sum(axis=0).clip(1)).mean()
    recall = (right / truth.sum(axis=0).clip(1)).mean()
    return precision, recall, 2 * precision * recall / (precision + recall)


def _grocery(dataset: Dataset, report: Report) -> None:
    """The first suggestion for the pictures that are never tagged. A small class keeps five."""
    classes = {name.replace("-", " "): mask for name, mask in dataset.by_folder().items()}
    chance = np.random.default_rng(0)
    shuffled = {name: chance.permutation(np.flatnonzero(mask)) for name, mask in classes.items()}
    kept = {name: max(len(own) - max(EXAMPLES), 5) for name, own in shuffled.items()}
    tests = [(name, picture) for name, own in shuffled.items() for picture in own[: kept[name]]]
    vectors = dataset.vectors()
    with dataset.gallery() as gallery:
        for count in EXAMPLES:
            examples = {name: own[kept[name] :][:count] for name, own in shuffled.items()}
            for name, own in examples.items():
                gallery.tag([dataset.paths[picture] for picture in own], name)
            gallery.understand()
            labels = [name for name, own in examples.items() for _ in own]
            tagged = vectors[np.concatenate(list(examples.values()))]
            ours = peer = 0
            for name, picture in tests:
                first = gallery.advice.keywords_for(dataset.paths[picture], 1)
                ours += [each.name for each in first] == [name]
                peer += labels[np.argmax(tagged @ vectors[picture])] == name
            report.add(
                f"Grocery accuracy, {count} tagged a class",
                f"{ours / len(tests):.3f}",
                f"{peer / len(tests):.3f} (nearest neighbour)",
            )
