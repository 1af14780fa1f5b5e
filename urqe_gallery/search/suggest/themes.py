"""The library's themes: a mixture of Gaussians over the pictures' codes, fitted by EM."""

from collections import Counter

import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.paths import printable
from urqe_gallery.query import Theme
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.suggest.mixture import components
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.spelling import key_of, leaf_of

_SAMPLE = 4_000
_FEWEST_PICTURES = 5
_COVERS = 6
# The pictures that name a theme, and the share of them that a keyword must be on to do so.
_TYPICAL = 30
_NAMING_SHARE = 0.3
# A folder that holds this share of the library says nothing of any one theme.
_TELLING_NOTHING = 0.6
_SAMPLE_FOR_FOLDERS = 200


def find_themes(index: Index, most: int) -> list[Theme]:
    """Largest first."""
    with index.current():
        catalogue = index.catalogue
        shown = np.flatnonzero(catalogue.is_shown)
        embedded = catalogue.embedded()
        # Mixed together, pictures with and without an embedding would only form those two themes.
        sample = catalogue.sample(embedded if 2 * len(embedded) > len(shown) else shown, _SAMPLE)
        codes = catalogue.codes[sample].values
    count = min(most, len(sample) // (2 * _FEWEST_PICTURES))
    if count < 2:
        return []
    groups = sorted(components(codes, count), key=len, reverse=True)
    themes: list[Theme] = []
    everywhere = _common_folders(index, sample[:_SAMPLE_FOR_FOLDERS], _TELLING_NOTHING)
    for rows in groups:
        if len(rows) >= _FEWEST_PICTURES:
            members = sample[rows]
            covers = members[:_COVERS].tolist()
            paths = index.pictures.paths(covers)
            taken = {key_of(theme.name) for theme in themes}
            names = _names(index, members[:_TYPICAL], everywhere)
            name = next((n for n in names if key_of(n) not in taken), f"Theme {len(themes) + 1}")
            size = round(len(rows) * len(shown) / len(sample))
            pictures = [paths[each] for each in covers if each in paths]
            themes.append(Theme(name[:1].upper() + name[1:], pictures, size))
    return themes


def _names(index: Index, typical: Ids, everywhere: list[str]) -> list[str]:
    """Names that would fit, best first: keywords, starter words, and then folders."""
    keywords = index.tags.shared_by(typical, _NAMING_SHARE * len(typical))
    with index.current():
        starters = [each.name for each in starter_words(index, typical)]
    folders = [n for n in _common_folders(index, typical, _NAMING_SHARE) if n not in everywhere]
    return [*map(leaf_of, keywords), *starters, *folders]


def _common_folders(index: Index, pictures: Ids, share: float) -> list[str]:
    counts = Counter(path.parent.name for path in index.pictures.paths(pictures).values())
    common = [name for name, count in counts.most_common() if count >= share * len(pictures)]
    return [printable(name).replace("_", " ") for name in common]
