"""Large jobs, timed in a library and in one a tenth of its size."""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.report import Report
from benchmarks.speed.synthetic import Synthetic
from benchmarks.speed.timing import ms, seconds
from urqe_gallery import Gallery

MOST_GROWTH = 12
ROUNDS = 2


def bulk(large: Synthetic, small: Synthetic, report: Report) -> None:
    rounds = [[_jobs(library) for _ in range(ROUNDS)] for library in (large, small)]
    for job in rounds[0][0]:
        slow, quick = (min(times[job] for times in own) for own in rounds)
        ours = f"{ms(slow)} ({slow / quick:.1f}×)"
        peer = f"{ms(quick)} (at a tenth)"
        report.add(job, ours, peer, f"≤ {MOST_GROWTH}×", slow <= MOST_GROWTH * quick)


def _jobs(library: Synthetic) -> dict[str, float]:
    """Each job is timed until the next search has its answer."""
    half = [library.path(number) for number in range(0, library.size, 2)]
    with tempfile.TemporaryDirectory(dir=library.options.cache) as scratch:
        file = Path(scratch, "model.npz")
        copy = shutil.copytree(library.library, Path(scratch, "library"))
        os.sync()
        with Gallery.open(copy) as gallery:

            def timed(job) -> float:
                def then_search() -> None:
                    job()
                    search = gallery.search(keep=False)
                    search.like(half[0])
                    search.images()

                return seconds(then_search)

            timed(gallery.warm_up)
            latest = gallery.history.searches(1)[0].id
            times = {
                "Forgetting a search": timed(lambda: gallery.history.forget(latest)),
                "Export": timed(lambda: gallery.export_model(file)),
                "Tagging half the pictures": timed(lambda: gallery.tag(half, "half")),
            }
            gallery.forget_everything(clear_backups=True)
            return times | {"Import": timed(lambda: gallery.import_model(file))}
