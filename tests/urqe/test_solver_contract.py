"""What every way of getting weights, and every way of solving, must agree on."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse

from urqe_gallery.urqe import And, Model, Not, Or

MAKERS = {"exact": Model.fit, "sparse": partial(Model.fit, sparse=True), "drag": Model.learn}


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


@pytest.fixture(params=["ipm", "rln", "pull", "push"])
def method(request):
    return request.param


def random_problem(seed):
    """Correlated records in which every pair occurs, so that sparse weights are exact too."""
    random = np.random.default_rng(seed)
    size = random.integers(3, 12)
    rows = random.normal(size=(60, 3)) @ random.normal(size=(3, size)) > random.random(size)
    rows[0] = True
    known = random.choice(size, random.integers(1, size), replace=False)
    return rows.astype(float), {int(variable): float(random.integers(2)) for variable in known}


def planted_groups():
    """Records that each choose from one of three groups of five variables."""
    random = np.random.default_rng(1)
    groups = random.integers(3, size=(200, 1))
    return (np.arange(15) // 5 == groups) & (random.random((200, 15)) < 0.7)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("centre", [True, False])
def test_theorem_1_every_solver_gives_the_ridge_regression(make, method, seed, centre):
    rows, evidence = random_problem(seed)
    known, values = list(evidence), np.array(list(evidence.values()))
    means = rows.mean(axis=0) * centre
    inputs = (rows - means)[:, known]
    slopes = np.linalg.solve(inputs.T @ inputs + 2 * np.eye(len(known)), inputs.T @ (rows - means))
    expected = means + (values - means[known]) @ slopes
    expected[known] = values
    estimates = make(rows, 2.0, centre=centre).predict(evidence, method)
    assert estimates == pytest.approx(expected, abs=1e-4)


def test_bounded_solvers_agree_with_bounding_every_iteration(make, method):
    oversteps = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        rows = np.vstack([random.random((10, 12)) < 0.4, np.ones(12)])
        evidence = dict(enumerate(random.integers(2, size=6).tolist()))
        reference = Model.fit(rows, 0.2)
        oversteps += np.abs(reference.predict(evidence) - 0.5).max() > 0.51
        estimates = make(rows, 0.2).predict(evidence, method, bounded=True)
        assert estimates == pytest.approx(reference.predict(evidence, "pull", True), abs=1e-4)
        assert estimates.min() >= 0 and estimates.max() <= 1
    assert oversteps >= 3


def test_no_evidence_gives_the_frequencies_and_full_evidence_itself(make, method):
    rows = planted_groups()
    model = make(rows)
    assert model.predict({}, method) == pytest.approx(rows.mean(axis=0))
    assert model.predict(dict(enumerate(rows[0] * 1.0)), method) == pytest.approx(rows[0] * 1.0)


def test_planted_group_is_recommended(make, method):
    assert sorted(make(planted_groups()).recommend({6: 1.0}, 4, method=method)) == [5, 7, 8, 9]


def test_features_capture_an_interaction(make, method):
    rows = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 500 + [[1, 1, 1]]
    model = make(rows, 1.0, features=[And(0, 1), Or(0, Not(1))])
    for a, b, either in rows[:4]:
        assert model.predict({0: a, 1: b}, method) == pytest.approx([a, b, either], abs=0.03)


@pytest.mark.parametrize("bounded", [False, True])
def test_singular_data_has_an_answer(make, method, bounded):
    rows = [[a, a, b, b, 1, 0] for a in (0, 1) for b in (0, 1)]
    estimates = make(rows, 0.0).predict({0: 1.0}, method, bounded)
    assert estimates == pytest.approx([1, 1, 0.5, 0.5, 1, 0], abs=1e-3)


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (4, 0), (0, 0)])
def test_next_to_no_data(make, method, shape):
    expected = np.full(shape[1], min(shape[0], 1))
    assert make(np.ones(shape)).predict({}, method) == pytest.approx(expected)


def test_sparse_rows_are_read_like_dense_ones_and_left_alone(make):
    rows, evidence = random_problem(0)
    matrix = sparse.csr_matrix(rows)
    assert make(matrix).predict(evidence) == pytest.approx(make(rows).predict(evidence))
    assert np.array_equal(matrix.toarray(), rows)


@pytest.mark.parametrize("centre", [True, False])
def test_truncated_sparse_weights_converge_to_one_state_near_the_ipm(centre):
    random = np.random.default_rng(2)
    groups = random.integers(3, size=(150, 1))
    rows = (np.arange(150) // 50 == groups) & (random.random((150, 150)) < 0.3)
    model = Model.fit(rows, 3.0, centre=centre, sparse=True)
    evidence = {1: 1.0, 2: 1.0, 70: 0.0}
    state = model.predict(evidence)
    assert model.predict(evidence, "pull") == pytest.approx(state, abs=1e-4)
    assert model.predict(evidence, "push") == pytest.approx(state, abs=1e-4)
    assert model.predict(evidence, "push", threshold=0.001) == pytest.approx(state, abs=0.03)
    assert np.corrcoef(state, model.predict(evidence, "ipm"))[0, 1] > 0.8


def test_much_evidence_on_a_sparse_model_equals_the_dense_ipm():
    rows = np.random.default_rng(3).random((300, 500)) < 0.02
    evidence = dict(enumerate(rows[0, :450] * 1.0))
    expected = Model.fit(rows, sparse=False).predict(evidence, "ipm")
    model = Model.fit(rows, sparse=True)
    assert model.predict(evidence, "ipm") == pytest.approx(expected, abs=1e-7)
    assert model.predictor(evidence)(rows[0, :450]) == pytest.approx(expected, abs=1e-7)


def test_iteration_that_cannot_come_to_rest_says_so():
    model = Model.fit([[0, 0, 0], [1, 1, 1], [1, 1, 0], [0, 0, 0]], 1e-5)
    with pytest.warns(RuntimeWarning, match="not come to rest"):
        model.predict({2: 1.0}, "pull")
