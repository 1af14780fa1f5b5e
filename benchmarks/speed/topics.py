"""How soon "What it has learned" has something to show."""

from benchmarks.report import Report
from benchmarks.speed.synthetic import Synthetic
from benchmarks.speed.timing import ms, seconds
from urqe_gallery import Gallery

SCREENFUL = 12
MOST_SECONDS = 1.0


def topics(library: Synthetic, report: Report) -> None:
    with Gallery.open(library.library) as gallery:
        first = seconds(lambda: gallery.topics.all(SCREENFUL))
        largest = max(gallery.topics.all(), key=lambda each: each.liked)
        opening = seconds(lambda: gallery.topics.pictures(largest))
    for job, time in (("The first topics", first), ("The largest topic's pictures", opening)):
        report.add(job, ms(time), "", f"≤ {ms(MOST_SECONDS)}", time <= MOST_SECONDS)
