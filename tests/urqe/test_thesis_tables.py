"""The worked examples of the thesis, from their exact joint distributions."""

from itertools import product

import numpy as np
import pytest

from urqe_gallery.urqe import And, Model, Not, Or, prune

CLOUDY, SPRINKLER, RAIN, WET = range(4)
TABLE_3_2 = [
    [0.36, 0, -0.09, 0.70, -0.05],
    [0.06, -0.03, 0, -0.64, 0.79],
    [-0.03, 0.20, -0.57, 0, 0.78],
    [0.03, -0.02, 0.74, 0.81, 0],
]
METHODS = ["ipm", "rln", "pull", "push"]


def distribution(size, chances):
    """Every record and its probability, given each variable's chance of being 1 in a record."""
    rows = np.array(list(product([0, 1], repeat=size)))
    ones = np.array([chances(*row) for row in rows])
    return rows, np.where(rows, ones, 1 - ones).prod(axis=1)


def wet_grass_chances(cloudy, sprinkler, rain, wet):
    return [0.5, (0.2, 0.1)[cloudy], (0, 0.5)[cloudy], (0, 0.9)[sprinkler | rain]]


def alarm_chances(burglary, earthquake, alarm, john, mary):
    rings = ((0.001, 0.29), (0.94, 0.95))[burglary][earthquake]
    return [0.001, 0.002, rings, (0.05, 0.9)[alarm], (0.01, 0.7)[alarm]]


def exact(make, size, chances, **options):
    rows, probabilities = distribution(size, chances)
    return make(rows, 0.0, repeats=1000 * probabilities, **options)


def with_bias(model):
    return np.column_stack([model.bias, model.weights.toarray()])


@pytest.fixture(scope="module")
def wet_grass():
    return exact(Model.fit, 4, wet_grass_chances)


@pytest.mark.parametrize("method", METHODS)
def test_table_3_1_one_piece_of_evidence_gives_the_pairwise_probabilities(wet_grass, method):
    evidence = [{}, *({variable: 1.0} for variable in range(4))]
    columns = np.column_stack([wet_grass.predict(each, method) for each in evidence])
    printed = [
        [0.500, 1, 0.333, 1, 0.735],
        [0.150, 0.100, 1, 0.100, 0.400],
        [0.250, 0.500, 0.167, 1, 0.667],
        [0.333, 0.495, 0.900, 0.900, 1],
    ]
    assert columns == pytest.approx(np.array(printed), abs=0.006)


@pytest.mark.parametrize("make", [Model.fit, Model.learn])
def test_table_3_2_weights_by_inversion_and_by_drag(make):
    model = exact(make, 4, wet_grass_chances)
    assert with_bias(model) == pytest.approx(np.array(TABLE_3_2), abs=0.011)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("evidence", "bounded", "expected"),
    [
        ({CLOUDY: 1, RAIN: 1}, False, [1, 0.10, 1, 0.90]),
        ({CLOUDY: 1, WET: 0}, True, [1, 0.00, 0.17, 0]),
        ({CLOUDY: 1, WET: 0}, False, [1, -0.13, 0.25, 0]),
        ({SPRINKLER: 0, WET: 1}, False, [0.96, 0, 0.94, 1]),
        ({CLOUDY: 0, WET: 1}, False, [0, 0.58, 0.42, 1]),
    ],
)
def test_table_3_3_stable_states(wet_grass, method, evidence, bounded, expected):
    assert wet_grass.predict(evidence, method, bounded) == pytest.approx(expected, abs=0.01)


def test_section_3_3_2_joint_estimates_depend_on_the_order(wet_grass):
    assert wet_grass.predict({CLOUDY: 1, WET: 1})[RAIN] == pytest.approx(0.757, abs=0.001)
    assert wet_grass.joint({RAIN: 1, WET: 1}, {CLOUDY: 1}) == pytest.approx(0.450, abs=0.001)
    assert wet_grass.joint({WET: 1, RAIN: 1}, {CLOUDY: 1}) == pytest.approx(0.374, abs=0.001)
    assert wet_grass.joint({CLOUDY: 1, RAIN: 0}) == pytest.approx(0.25, abs=0.001)


@pytest.mark.parametrize("make", [Model.fit, Model.learn])
def test_theorem_2_on_the_alarm_network(make):
    weights = exact(make, 5, alarm_chances).weights.toarray()
    is_linked = np.zeros((5, 5), bool)
    for first, second in [(0, 1), (0, 2), (1, 2), (2, 3), (2, 4)]:
        is_linked[first, second] = is_linked[second, first] = True
    assert np.abs(weights[~is_linked]).max() < 1e-4
    assert np.abs(weights[is_linked]).min() > 0.02
    assert weights[3:, 2] == pytest.approx([0.851, 0.685], abs=0.01)  # Table 3.4


TWO_EQUAL_PAIRS = [[a, a, b, b] for a, b in product([0, 1], repeat=2)]


@pytest.mark.parametrize(("tau", "printed"), [(0.001, [0.971, 0.485]), (0.01, [0.769, 0.385])])
def test_table_3_7_more_drag_gives_lower_values(tau, printed):
    # The thesis gives no δ. Its figures are those of a network without bias, and δ·m = 1/15.
    rate = 1 / (15 * len(TWO_EQUAL_PAIRS))
    model = Model.learn(TWO_EQUAL_PAIRS, tau / rate, centre=False)
    assert model.predict({0: 1.0})[1:3] == pytest.approx(printed, abs=0.001)


def test_table_3_7_without_drag_the_network_has_a_false_stable_state():
    model = Model.learn(TWO_EQUAL_PAIRS, 0.0, centre=False)
    assert model.predict({0: 1.0}, "pull") == pytest.approx([1, 1, 0, 0], abs=0.001)


def test_equation_3_53_confidence_draws_estimates_towards_the_prior():
    rows = np.random.default_rng(0).random((40, 2)) < [0.3, 0.6]
    prior, given = rows[:, 1].mean(), rows[rows[:, 0], 1].mean()
    evidence_weight = len(rows) * rows[:, 0].var()
    confidence = evidence_weight / (evidence_weight + 5.0)
    expected = confidence * given + (1 - confidence) * prior
    assert Model.fit(rows, 5.0).predict({0: 1.0})[1] == pytest.approx(expected)


TABLE_4_3 = [[0.10, 0.70], [0.73, 0.68]]
TABLE_4_5 = [[0.10, 0.11], [0.09, 0.68]]


def error_and_magnitude(table, features):
    model = exact(Model.fit, 3, lambda _, a, b: [table[a][b], 0.5, 0.5], features=features)
    cases = product([0, 1], repeat=2)
    errors = [abs(model.predict({1: a, 2: b})[0] - table[a][b]) for a, b in cases]
    return np.mean(errors), np.abs(with_bias(model)).sum()


@pytest.mark.parametrize(
    ("table", "plain_error", "fitting", "other"),
    [
        (TABLE_4_3, 0.163, Or(1, 2), And(Not(1), Not(2))),
        (TABLE_4_5, 0.145, And(1, 2), Or(1, 2)),
    ],
)
def test_tables_4_4_and_4_6_one_feature_removes_the_error(table, plain_error, fitting, other):
    fitting_error, fitting_magnitude = error_and_magnitude(table, [fitting])
    other_error, other_magnitude = error_and_magnitude(table, [other])
    assert error_and_magnitude(table, [])[0] == pytest.approx(plain_error, abs=0.001)
    assert max(fitting_error, other_error) < 1e-5
    assert fitting_magnitude < other_magnitude


ODD_CASES = [
    And(1, Not(2), Not(3)),
    And(Not(1), 2, Not(3)),
    And(Not(1), Not(2), 3),
    And(1, 2, 3),
]
PARITY = Or(*ODD_CASES)
PARITY_ROWS = [[sum(inputs) % 2, *inputs] for inputs in product([0, 1], repeat=3)]


@pytest.mark.parametrize(
    ("psi", "expected"),
    [(0.0, [0, 0, 0, 0, 0.2, 0.2, 0.2, 0.2, 0.8]), (0.0001, [0, 0, 0, 0, 0, 0, 0, 0, 1])],
)
def test_tables_4_1_and_4_2_psi_removes_redundant_weights(psi, expected):
    model = Model.learn(PARITY_ROWS, 0.0, psi, [*ODD_CASES, PARITY])
    assert model.weights.toarray()[0] == pytest.approx(expected, abs=0.001)
    assert model.bias[0] == pytest.approx(0, abs=0.001)


def test_table_4_2_pruning_keeps_the_parity_function():
    model = Model.learn(PARITY_ROWS, 0.0, 0.0001, [*ODD_CASES, PARITY])
    utility = model.utility()
    assert max(utility, key=utility.get) == PARITY
    kept = prune(model, utility[PARITY])
    assert kept == [PARITY]
    pruned = Model.learn(PARITY_ROWS, 0.0, 0.0001, kept)
    for parity, *inputs in PARITY_ROWS:
        assert pruned.predict(dict(enumerate(inputs, 1)))[0] == pytest.approx(parity, abs=0.001)
