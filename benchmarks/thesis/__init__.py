"""The engine on the thesis's own experiments (chapter 5). Parts: msweb, asia, language."""

from benchmarks.report import Options, Report
from benchmarks.thesis import asia, language, msweb

PARTS = {"msweb": msweb.measure, "asia": asia.measure, "language": language.measure}


def run(options: Options) -> Report:
    report = Report()
    for name, measure in PARTS.items():
        if options.wants(name):
            measure(options, report)
    return report
