"""How many of the wanted pictures a search finds, beside its peers."""

from benchmarks.datasets import Dataset, note
from benchmarks.relevance.by_example import by_colour, by_meaning
from benchmarks.relevance.by_text import by_text
from benchmarks.relevance.everyday import on_everyday
from benchmarks.relevance.keyword_pairs import keyword_pairs
from benchmarks.relevance.learning import new_pictures, personal_sets
from benchmarks.relevance.occasions import by_occasion
from benchmarks.relevance.one_picture import one_picture
from benchmarks.relevance.precision import precision
from benchmarks.relevance.reading import as_typed
from benchmarks.relevance.simulation import Task
from benchmarks.relevance.themes import themes
from benchmarks.relevance.variety import variety
from benchmarks.report import Options, Report
from urqe_gallery.models import siglip


def run(options: Options) -> Report:
    report = Report()
    corel, grocery = (Dataset.load(options, name) for name in ("corel5k", "grocery"))
    tasks = [
        Task("Corel keywords", corel, corel.by_keyword()),
        Task("Corel folders", corel, corel.by_folder()),
        Task("Grocery", grocery, grocery.by_folder()),
    ]
    parts = {"colour": lambda: by_colour(tasks, report)}
    if siglip.is_installed():
        everyday = Dataset.load(options, "everyday")
        four = [*tasks, Task("Everyday", everyday, everyday.by_keyword(10, 399))]
        parts |= {
            "personal": lambda: personal_sets(tasks[:2], report),
            "new": lambda: [new_pictures(task, report) for task in tasks[1:]],
            "example": lambda: by_meaning(four, report, options.cache / "learning-curves.png"),
            "text": lambda: by_text(tasks[0], grocery, report),
            "everyday": lambda: on_everyday(four[-1], report),
            "target": lambda: one_picture(everyday, report),
            "variety": lambda: variety(four[-1], corel, report),
            "occasions": lambda: by_occasion(four, report),
            "themes": lambda: [themes(each, report) for each in (everyday, corel, grocery)],
            "reading": lambda: as_typed(everyday, report),
            "precision": lambda: precision(four[1:], report),
            "pairs": lambda: keyword_pairs(corel, report),
        }
    else:
        note("The semantic model is not installed, so only colour is measured.")
    for name, measure in parts.items():
        if options.wants(name):
            measure()
    return report
