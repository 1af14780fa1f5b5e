"""The sparse model that the gallery grows record by record."""

import subprocess
import sys

import numpy as np
import pytest

from urqe_gallery.urqe import Model

VARIABLES = 120


def random_records(random, keys, size=VARIABLES):
    """Skewed, so that there are hubs, many equal counts, and rows with too many candidates."""
    lengths = random.integers(1, 25, len(keys))
    members = [(size * random.random(length) ** 3).astype(int).tolist() for length in lengths]
    return dict(zip(keys, members, strict=True))


def loaded(records, ties=None):
    model = Model.empty()
    model.set_records(records, ties)
    return model


def weights_of(model, size=VARIABLES):
    weights = model.weights.copy()
    weights.resize((size, size))
    return weights.toarray()


def spread_of(model, variable, threshold=0.01):
    variables, values = model.spread(variable, threshold)
    return dict(zip(variables.tolist(), values.tolist(), strict=True))


@pytest.mark.parametrize("size", [5, 200, 5000])
def test_a_lone_record_is_recalled_and_stored_without_its_pairs(size):
    model = loaded({7: range(size)})
    for source in (0, size - 1):
        assert spread_of(model, source) == dict.fromkeys(set(range(size)) - {source}, 0.25)
    assert sum(array.nbytes for array in model.to_arrays().values()) < 2000 + 700 * size


def test_spread_finds_indirect_links_and_nothing_unrelated():
    model = loaded({1: [10, 2_000_000], 2: [2_000_000, 30], 3: [40, 50]})
    assert spread_of(model, 10) == pytest.approx({2_000_000: 0.25, 30: 0.05})
    for unused in (-1, 11, 5_000_000):
        assert spread_of(model, unused) == {}


def test_spread_agrees_with_the_pull_solver():
    random = np.random.default_rng(0)
    model = loaded({key: random.choice(60, 3, replace=False) for key in range(50)})
    source = int(model.counts.argmax())
    together = np.bincount(np.concatenate([model.members(key) for key in model.records_of(source)]))
    direct = {int(each): together[each] / (together[source] + 3) for each in together.nonzero()[0]}
    expected = model.predict({**direct, source: 1.0}, "pull")
    expected[source] = 0.0
    for threshold, tolerance in [(1e-6, 1e-3), (0.01, 0.02)]:
        variables, values = model.spread(source, threshold)
        assert len(variables) > len(direct)
        assert np.bincount(variables, values, model.size) == pytest.approx(expected, abs=tolerance)


def test_with_few_variables_the_weights_are_exact_even_for_hubs():
    rows = np.random.default_rng(0).random((400, 20)) < np.linspace(0.05, 0.9, 20)
    rows[0] = True
    model = loaded({key: np.flatnonzero(row) for key, row in enumerate(rows)})
    exact = Model.fit(rows, 3.0, centre=False)
    assert weights_of(model, 20) == pytest.approx(exact.weights.toarray(), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_changes_equals_a_bulk_load(seed):
    random = np.random.default_rng(seed)
    model, records, ties = Model.empty(), {}, {}
    for _ in range(150):
        change = random_records(random, random.integers(-100, 100, 3).tolist())
        change[int(random.integers(-100, 100))] = []
        new_ties = {int(random.integers(VARIABLES)): int(random.integers(-9, 9))}
        model.set_records(change, new_ties)
        records |= change
        ties |= new_ties
        assert model.is_settled
    bulk = loaded(records, ties)
    assert np.array_equal(weights_of(model), weights_of(bulk))
    assert np.array_equal(model.counts, bulk.counts)
    for key, members in records.items():
        assert model.members(key).tolist() == sorted(set(members))
    for variable in range(0, VARIABLES, 7):
        holders = sorted(key for key, members in records.items() if variable in members)
        assert model.records_of(variable).tolist() == holders
        assert spread_of(model, variable) == pytest.approx(spread_of(bulk, variable), abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_numbering_keys_and_order_make_no_difference(seed):
    random = np.random.default_rng(seed)
    records = random_records(random, range(40))
    fingerprints = random.integers(-(2**63), 2**63 - 1, VARIABLES).tolist()
    renamed = random.permutation(VARIABLES)
    model = loaded(records, dict(enumerate(fingerprints)))
    other = loaded({}, dict(zip(renamed.tolist(), fingerprints, strict=True)))
    for key in random.permutation(40).tolist():
        other.set_records({2**40 - key: renamed[records[key]]})
    assert weights_of(other)[np.ix_(renamed, renamed)] == pytest.approx(
        weights_of(model), abs=1e-12
    )
    source = records[0][-1]
    expected = {renamed[variable]: value for variable, value in spread_of(model, source).items()}
    assert spread_of(other, renamed[source]) == pytest.approx(expected, abs=1e-9)


def test_a_removed_record_is_forgotten_exactly():
    records = random_records(np.random.default_rng(0), range(30))
    model = loaded(records)
    before = weights_of(model, 200)
    model.set_records({99: range(0, 200, 3)})
    assert not np.array_equal(weights_of(model, 200), before)
    model.set_records({99: []})
    assert np.array_equal(weights_of(model, 200), before)
    assert spread_of(model, 198) == {}
    model.set_records({key: [] for key in records})
    assert model.weights.nnz == 0
    assert not model.counts.any()


def test_rows_behind_a_common_keyword_wait_for_settle():
    records = {picture: [0, 1 + picture % 2, picture] for picture in range(3, 4000)}
    model = loaded(records)
    records[0] = [0, 3, 4000]
    model.set_records({0: records[0]})
    assert spread_of(model, 4000)[3] == 0.25
    model = Model.from_arrays(model.to_arrays())
    model.settle(100)
    assert not model.is_settled
    model.settle()
    assert model.is_settled
    assert (model.weights != loaded(records).weights).nnz == 0


def test_the_push_comes_to_rest_near_the_answer_while_rows_are_stale(monkeypatch):
    monkeypatch.setattr("urqe_gallery.urqe.growing.factor.PROMPT_ROWS", 0)
    random = np.random.default_rng(0)
    model = loaded(random_records(random, range(60)))
    for key in range(60):
        model.set_records({key: random.integers(VARIABLES, size=4)})
    assert not model.is_settled

    def everything():
        spreads = [model.spread(variable, 1e-4) for variable in range(VARIABLES)]
        return np.array([np.bincount(*spread, VARIABLES) for spread in spreads])

    stale = everything()
    model.settle()
    assert stale == pytest.approx(everything(), abs=0.1)


def test_a_huge_network_leaves_out_only_its_slightest_weights(monkeypatch):
    records = random_records(np.random.default_rng(0), range(60))
    full = weights_of(loaded(records))
    monkeypatch.setattr("urqe_gallery.urqe.fitted.rln.WEIGHT_BUDGET", 2000)
    monkeypatch.setattr("urqe_gallery.urqe.fitted.rln.BLOCK_ROWS", 16)
    assert np.array_equal(weights_of(loaded(records)), np.where(np.abs(full) < 0.01, 0, full))


def test_keywords_used_in_the_same_company_have_similar_weights():
    sea, ocean, city, beach, wave, street = range(6)
    tags = [[sea, beach], [sea, wave], [ocean, beach], [ocean, wave], [city, street]] * 10
    model = loaded({key: [100 + key, *keywords] for key, keywords in enumerate(tags)})
    ((first, second, cosine),) = model.similar_weights([city, ocean, sea, 99, 10**6], 0.5)
    assert (first, second) == (sea, ocean)
    assert 0.5 < cosine <= 1
    assert Model.empty().similar_weights([1, 2]) == []


def test_a_snapshot_survives_a_file_and_grows_on(tmp_path):
    random = np.random.default_rng(0)
    model = loaded(random_records(random, range(30)), {3: -5, 8: 2})
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        restored = Model.from_arrays(arrays)
    assert spread_of(restored, 3) == spread_of(model, 3)
    change = random_records(random, range(25, 35))
    for each in (model, restored):
        each.set_records(change)
    assert np.array_equal(weights_of(restored), weights_of(model))
    assert Model.from_arrays(Model.empty().to_arrays()).size == 0


def test_a_damaged_snapshot_is_refused():
    arrays = loaded({1: [1, 2], 2: [2, 3]}).to_arrays()
    damaged = [{key: array for key, array in arrays.items() if key != name} for name in arrays]
    damaged.append(arrays | {"version": arrays["version"] + 1})
    damaged.append(arrays | {"nodes": arrays["nodes"] + 100})
    damaged.append(arrays | {"nodes": arrays["nodes"][:, :5]})
    damaged.append(arrays | {"records.holders.spans": arrays["records.holders.spans"][:1]})
    for snapshot in damaged:
        with pytest.raises(ValueError, match="snapshot"):
            Model.from_arrays(snapshot)


@pytest.mark.parametrize(
    ("records", "ties"),
    [
        ({1: [-1]}, {}),
        ({1: [0.5]}, {}),
        ({1: [2**40]}, {}),
        ({"a": [1]}, {}),
        ({1: []}, {1: 2**63}),
    ],
)
def test_a_refused_change_changes_nothing(records, ties):
    model = loaded({1: [1, 2]})
    with pytest.raises(ValueError, match="must"):
        model.set_records(records, ties)
    assert spread_of(model, 1) == {2: 0.25}


def test_reading_a_snapshot_imports_neither_numba_nor_scipy():
    script = """
import sys
from urqe_gallery.urqe import Model
model = Model.from_arrays(Model.empty().to_arrays())
model.counts, model.members(1), model.records_of(1), model.spread(1), model.set_records({})
print(sorted({"numba", "scipy"} & sys.modules.keys()))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "[]", result.stderr


def test_a_hurried_bulk_change_answers_at_once_and_settles_to_the_same_weights():
    records = {picture: [0, picture] for picture in range(1, 4000)}
    model = Model.empty()
    model.set_records(records, hurry=True)
    assert not model.is_settled
    assert spread_of(model, 7) == {0: 0.25}
    model.settle()
    assert (model.factor != loaded(records).factor).nnz == 0


def test_the_factor_multiplies_out_to_the_weights():
    model = loaded(random_records(np.random.default_rng(0), range(60)))
    precision = (model.factor.T @ model.factor).toarray()
    weights = -precision / precision.diagonal().clip(1e-9)[:, None]
    np.fill_diagonal(weights, 0)
    assert model.weights.toarray() == pytest.approx(weights, abs=1e-5)
