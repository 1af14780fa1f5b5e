"""What whole numbers cost: rankings by cosine alone, on each kind of the encoder's vectors."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.datasets import note
from benchmarks.relevance.simulation import Task
from benchmarks.report import Report
from urqe_gallery.media.pixels import read_for_model
from urqe_gallery.models import siglip
from urqe_gallery.models.siglip.encoders import patches_of, verified_weights
from urqe_gallery.models.siglip.region_space import region_space
from urqe_gallery.models.siglip.release import installed_folder
from urqe_gallery.processes import usable_cores

MOST_LOST = 0.005
# A set is thinned to about so many pictures, since float32 is slow.
PICTURES = 1_000
EXAMPLES = 20
REGION_WEIGHT = 2


def precision(tasks: list[Task], report: Report) -> None:
    from urqe_gallery.models.siglip.products import InFloat32, int8_here

    here = int8_here()
    if not here:
        note("This processor computes in float32 only.")
        return
    kinds = {"float32": InFloat32(), "int8 without VNNI": replace(here, has_vnni=False)}
    if here.has_vnni:
        kinds["int8"] = here
    for task in tasks:
        size = len(task.dataset.paths)
        chosen = np.arange(0, size, max(1, size // PICTURES))
        paths = [task.dataset.paths[each] for each in chosen]
        vectors = {name: _encoded(product, paths) for name, product in kinds.items()}
        drawn = np.random.default_rng(0).integers(len(kinds), size=len(chosen))
        vectors["mixed"] = np.choose(drawn[:, None, None], list(vectors.values()))
        exact = vectors.pop("float32")
        for what, figure in _figures(task, chosen, exact).items():
            peer, ours = figure(exact), {name: figure(own) for name, own in vectors.items()}
            report.add(
                f"{task.name}, {len(chosen):,} pictures: {what}",
                ", ".join(f"{name} {value:.3f}" for name, value in ours.items()),
                f"{peer:.3f} (float32)",
                f"within {MOST_LOST}",
                min(ours.values()) >= peer - MOST_LOST,
            )
        for name in list(kinds)[1:]:
            cosines = (vectors[name][:, 0] * exact[:, 0]).sum(axis=1)
            report.add(
                f"… cosine, {name}: mean; worst", f"{cosines.mean():.4f}; {cosines.min():.4f}"
            )


def _encoded(product, paths) -> np.ndarray:
    """Pictures × the whole and its regions × the embedding."""
    from urqe_gallery.models import runtime
    from urqe_gallery.models.siglip.towers import picture_tower

    build = partial(picture_tower, verified_weights(installed_folder(), "vision_model"), product)

    def encode(some) -> list[np.ndarray]:
        request = runtime.compile_graph(build, 1, "dynamic")
        return [request.infer([patches_of(read_for_model(path)[1])])[0][0] for path in some]

    with ThreadPoolExecutor(usable_cores()) as pool:
        vectors = np.concatenate(list(pool.map(encode, np.array_split(paths, usable_cores()))))
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def _figures(task: Task, chosen: np.ndarray, exact: np.ndarray) -> dict:
    """Texts are in float32 for the `exact` vectors, and as shipped for any others."""
    groups = {name: own[chosen] for name, own in task.concepts.items() if own[chosen].sum() > 1}

    def from_examples(vectors: np.ndarray) -> float:
        cosines = vectors[:, 0] @ vectors[:, 0].T

        def of(members: np.ndarray, example: int) -> float:
            return average_precision_score(*np.delete([members, cosines[example]], example, 1))

        return np.mean(
            [
                np.mean([of(own, e) for e in np.flatnonzero(own)[:EXAMPLES]])
                for own in groups.values()
            ]
        )

    if task.dataset.name != "everyday":
        return {"from an example": from_examples}
    space, usual = region_space(), siglip.vocabulary()[1].mean(axis=0)
    texts = [*groups, *(task.dataset.truth[each]["captions"][0] for each in chosen)]

    @cache
    def encoded(is_exact: bool) -> list[np.ndarray]:
        vectors = siglip.TextEncoder(allow_int8=not is_exact).encode(texts) - usual
        return np.split(vectors, [len(groups)])

    def from_names(weight: float, vectors: np.ndarray) -> float:
        names = encoded(vectors is exact)[0]
        regions = (space.points(vectors[:, 1:]) @ space.direction(names).T).max(axis=1)
        scores = vectors[:, 0] @ names.T + weight * regions
        return np.mean(list(map(average_precision_score, groups.values(), scores.T)))

    def from_captions(vectors: np.ndarray) -> float:
        captions = encoded(vectors is exact)[1]
        return np.mean((captions @ vectors[:, 0].T).argmax(axis=1) == np.arange(len(chosen)))

    return {
        "from an example": from_examples,
        "from a name": partial(from_names, 0),
        "… with the best region": partial(from_names, REGION_WEIGHT),
        "a caption puts its photo first": from_captions,
    }
