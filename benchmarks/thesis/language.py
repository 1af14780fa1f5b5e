"""Next-word perplexity (5.4) on the last tenth of the thesis's own text."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from benchmarks.report import Options, Report
from urqe_gallery.urqe import NextWord
from urqe_gallery.urqe.next_word import BOUNDARY, UNKNOWN

Sentences = list[list[str]]


def measure(options: Options, report: Report) -> None:
    what = "Next-word perplexity"
    path = options.data.parent / "papers" / "zitnick-2003.txt"
    if not path.is_file():
        report.add(what, f"skipped: no {path}")
        return
    sentences = read_sentences(path.read_text(encoding="utf-8"))
    training, held_out = hold_out(sentences)
    # The bigram's one parameter is chosen on the training text alone.
    mixes = np.linspace(0.05, 0.95, 19)
    tuning = hold_out(sentences[: len(training)])
    mix = min(mixes, key=lambda share: bigram_perplexity(*tuning, share))
    unigram = bigram_perplexity(training, held_out, 0.0)
    bigram = bigram_perplexity(training, held_out, mix)
    ours = urqe_perplexity(NextWord.fit(training), held_out)
    peers = f"unigram {unigram:.1f}, interpolated bigram {bigram:.1f}"
    report.add(what, f"{ours:.1f}", peers, "below the unigram", ours < unigram)


def read_sentences(text: str) -> Sentences:
    """Lower-case words, without the formulas and markup."""
    prose = re.sub(r"\$\$.*?\$\$|\$[^$\n]*\$|\\[A-Za-z]+|</?\w+>", " ", text).lower()
    pieces = re.split(r"[.?!]\s|\n", prose)
    return [words for piece in pieces if (words := re.findall(r"[^\W\d_]+(?:'\w+)?", piece))]


def hold_out(sentences: Sentences) -> tuple[Sentences, Sentences]:
    """Split off the last tenth of the words. Those seen less than twice before it become one."""
    ends = np.cumsum([len(sentence) for sentence in sentences])
    cut = int(np.searchsorted(ends, 0.9 * ends[-1]))
    counts = Counter(word for sentence in sentences[:cut] for word in sentence)
    closed = [[word if counts[word] > 1 else UNKNOWN for word in words] for words in sentences]
    return closed[:cut], closed[cut:]


def perplexity(chances: Iterable[float]) -> float:
    """Equation 5.8, with the minus sign that it lacks."""
    return float(np.exp2(-np.log2(list(chances)).mean()))


def urqe_perplexity(model: NextWord, sentences: Sentences) -> float:
    return perplexity(
        model.probabilities(sentence[:place])[word]
        for sentence in sentences
        for place, word in enumerate([*sentence, BOUNDARY])
    )


def bigram_perplexity(training: Sentences, held_out: Sentences, mix: float) -> float:
    """Of `mix` parts bigram to `1 − mix` parts unigram."""
    pairs = Counter(word_pairs(training))
    counts = Counter(word for _, word in word_pairs(training))
    total = counts.total()
    return perplexity(
        mix * pairs[previous, word] / counts[previous] + (1 - mix) * counts[word] / total
        for previous, word in word_pairs(held_out)
    )


def word_pairs(sentences: Sentences) -> list[tuple[str, str]]:
    return [pair for sentence in sentences for pair in pairwise([BOUNDARY, *sentence, BOUNDARY])]
