"""Writing what a library has learned to a model file."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.exchange.model import file
from urqe_gallery.exchange.model.file import KEYWORD, PHRASE, PICTURE, SEARCH, TAGS, Lessons, Record
from urqe_gallery.files import atomic_write
from urqe_gallery.library.history import LIKED
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.words import IS_NAMED
from urqe_gallery.progress import Progress
from urqe_gallery.search.index.codes import EMBEDDING_AXES, SHARPNESS
from urqe_gallery.search.index.coselection import CONFIDENCE, picture_variable, word_variable
from urqe_gallery.search.index.index import Memory
from urqe_gallery.spelling import LEVEL, as_texts, key_of, lineage, tidy
from urqe_gallery.urqe import Model

_STAGE = "Exporting"
_STEPS = 4
_SECONDS_A_DAY = 86_400
# A picture's record of tags is named after the picture, so it is the same one in every library.
_TAGS_NAMESPACE = uuid.UUID("6c1f7a52-93d4-4b0e-8a57-2f3de1c0b9a4")
_VALUES = """
    SELECT 2 * search, 2 * picture, value FROM
        (SELECT * FROM marks JOIN searches ON id = search WHERE finished ORDER BY search, position)
    UNION ALL SELECT 2 * search, 2 * word + 1, wanted
        FROM search_words JOIN searches ON id = search WHERE finished
    UNION ALL SELECT 2 * picture + 1, 2 * word + 1, 1 FROM tags
    UNION ALL SELECT 2 * picture + 1, 2 * word + 1, 0 FROM refusals
"""


@dataclass(frozen=True)
class ExportContents:
    """What an export holds. These keywords and phrases are its only readable text."""

    pictures: int
    searches: int
    keywords: list[str]
    phrases: list[str]


def gather(store: Store, leave_out: Iterable[str] = ()) -> tuple[Lessons, list[int]]:
    """The library's records, and which of its own variables each of the file's stands for."""
    with store.database.read() as connection:
        words = _describe_words(connection, leave_out)
        values: dict[int, dict[int, float]] = defaultdict(dict)
        for key, variable, value in connection.execute(_VALUES):
            if variable % 2 == 0 or variable in words:
                values[key][variable] = value
        for key, members in values.items():
            if key % 2:
                members[picture_variable(key // 2)] = 1.0
        used = set().union(*values.values())
        described = _describe_pictures(connection, used) | words
        searches = connection.execute("SELECT 2 * id, uuid, finished FROM searches WHERE finished")
        # Only the day of a search goes out.
        origins = {key: (SEARCH, own, time - time % _SECONDS_A_DAY) for key, own, time in searches}
    # A picture can be tagged in the instant that its folder is removed.
    variables = sorted(used & described.keys(), key=described.__getitem__)
    number = {variable: position for position, variable in enumerate(variables)}
    records = []
    for key, members in values.items():
        if not members.keys() <= number.keys():
            continue
        if key % 2:
            fingerprint = described[key - 1][1].partition(" ")[0]
            origins[key] = (TAGS, str(uuid.uuid5(_TAGS_NAMESPACE, fingerprint)), 0.0)
        records.append(Record(*origins[key], {number[v]: value for v, value in members.items()}))
    kinds = [described[variable][0] for variable in variables]
    return Lessons(kinds, [described[variable][1] for variable in variables], records), variables


def contents(lessons: Lessons) -> ExportContents:
    named = list(zip(lessons.kinds, lessons.names, strict=True))
    keywords = [name for kind, name in named if kind == KEYWORD]
    return ExportContents(
        pictures=lessons.kinds.count(PICTURE),
        searches=sum(record.kind == SEARCH for record in lessons.records),
        keywords=sorted(keywords, key=lambda name: key_of(name).split(LEVEL)),
        phrases=sorted((name for kind, name in named if kind == PHRASE), key=key_of),
    )


def network_of(lessons: Lessons) -> Model:
    """The RLN from these records alone, so that nothing left out shows through."""
    model = Model.empty(CONFIDENCE)
    model.set_records(
        {
            key: [variable for variable, value in record.values.items() if value >= LIKED]
            for key, record in enumerate(lessons.records)
        }
    )
    model.settle()
    return model


def export_model(
    memory: Memory, path: Path, leave_out: Iterable[str], progress: Progress
) -> ExportContents:
    progress(_STAGE, 0, _STEPS)
    lessons, variables = gather(memory.store, leave_out)
    progress(_STAGE, 1, _STEPS)
    weights = _factor(memory, variables, lessons if leave_out else None)
    progress(_STAGE, 2, _STEPS)
    pictures = np.array(variables[: lessons.kinds.count(PICTURE)], np.int64) // 2
    arrays = {
        **file.pack(lessons),
        "confidence": np.array(CONFIDENCE),
        "weights_data": weights.data.astype(np.float32),
        "weights_indices": weights.indices.astype(np.int32),
        "weights_indptr": weights.indptr.astype(np.int64),
        **_seeds(memory, pictures),
    }
    progress(_STAGE, 3, _STEPS)
    with atomic_write(path) as stream:
        np.savez(stream, allow_pickle=False, **arrays)
    return contents(lessons)


def _factor(memory: Memory, variables: list[int], abridged: Lessons | None) -> Any:
    """The weights in the file's numbering: the library's own, unless something was left out."""
    if abridged is None:
        memory.settle()
        with memory.current():
            factor: Any = memory.network.model.factor
    else:
        factor, variables = network_of(abridged).factor, list(range(len(variables)))
    factor.resize((max(variables, default=0) + 1,) * 2)
    return factor[variables][:, variables]


def _seeds(memory: Memory, pictures: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """The pictures' content codes: zeros for one that is not here."""
    with memory.current():
        catalogue = memory.catalogue
        codes = catalogue.codes[pictures]
        is_shown = catalogue["is_shown"][pictures]
        meaning_axes = EMBEDDING_AXES if catalogue.space.has_meaning else 0
    values = codes.values * is_shown[:, None]
    return {
        "colour_seeds": values[:, EMBEDDING_AXES:],
        "meaning_seeds": values[:, :meaning_axes],
        "seed_scales": codes.scale * is_shown,
        "seed_falloff": np.array(SHARPNESS / 2),
    }


def _describe_words(connection: Connection, leave_out: Iterable[str]) -> dict[int, tuple[int, str]]:
    """The keywords and phrases that go out.

    Leaving a keyword out takes its children with it. A name that is no keyword's in full stands
    for those so named under any parent.
    """
    rows = connection.execute(f"SELECT id, is_phrase, key, name FROM words WHERE {IS_NAMED}")
    words = rows.fetchall()
    typed = {key_of(tidy(text)) for text in as_texts(leave_out)}
    paths = {LEVEL.join(level.strip() for level in key.split(LEVEL)) for key in typed}
    loose = paths.difference(*([key] if flag else lineage(key) for _, flag, key, _ in words))

    def is_kept(is_phrase: bool, key: str) -> bool:
        if is_phrase:
            return key not in typed
        return paths.isdisjoint(lineage(key)) and loose.isdisjoint(key.split(LEVEL))

    return {
        word_variable(word): (PHRASE if is_phrase else KEYWORD, name)
        for word, is_phrase, key, name in words
        if is_kept(is_phrase, key)
    }


def _describe_pictures(connection: Connection, variables: set[int]) -> dict[int, tuple[int, str]]:
    """Each picture's fingerprints, the current one first."""
    rows = connection.execute(
        "SELECT id, pictures.fingerprint, fingerprints.fingerprint FROM pictures"
        f" JOIN fingerprints ON picture = id WHERE id IN {EACH}",
        (listed(variable // 2 for variable in variables if variable % 2 == 0),),
    )
    names: dict[int, str] = {}
    for picture, current, other in rows:
        names[picture] = names.get(picture, current) + ("" if other == current else f" {other}")
    return {picture_variable(picture): (PICTURE, name) for picture, name in names.items()}
