"""Graded and missing values, variety, serendipity, explanations, proposals and bad arguments."""

from itertools import product

import numpy as np
import pytest

from urqe_gallery.urqe import (
    And,
    Model,
    Not,
    Or,
    propose_from_errors,
    propose_from_frequency,
    propose_from_weights,
    prune,
    serendipity,
)


def test_graded_values_follow_equation_5_5():
    rows = np.random.default_rng(0).integers(6, size=(50, 4)) / 5
    expected = np.minimum(rows, rows[:, [2]]).sum(axis=0) / rows[:, 2].sum()
    model = Model.fit(rows, 0.0)
    assert model.predict({2: 1.0}) == pytest.approx(expected, abs=1e-6)
    halfway = (model.predict({2: 0.0}) + expected) / 2
    assert model.predict({2: 0.5}) == pytest.approx(halfway, abs=1e-6)


def test_repeats_stand_for_repeated_rows():
    rows = np.array([[1, 0.4, 0], [0.2, np.nan, 1], [1, 1, 0.6], [0, 0, 1]])
    repeats = [3, 1, 2, 4]
    expected = Model.fit(np.repeat(rows, repeats, axis=0)).predict({0: 1.0})
    assert Model.fit(rows, repeats=repeats).predict({0: 1.0}) == pytest.approx(expected)


@pytest.mark.parametrize("make", [Model.fit, Model.learn])
def test_missing_values_are_not_taken_for_zeros(make):
    random = np.random.default_rng(0)
    rows = (random.random((8000, 1)) < 0.5) ^ (random.random((8000, 4)) < [0.05, 0.1, 0.2, 0.3])
    gappy = np.where(random.random(rows.shape) < 0.3, np.nan, rows)
    model, complete = make(gappy), Model.fit(rows)
    assert model.weights.toarray() == pytest.approx(complete.weights.toarray(), abs=0.03)
    assert model.predict({0: 1.0}) == pytest.approx(complete.predict({0: 1.0}), abs=0.02)


def test_learning_links_variables_never_observed_together():
    random = np.random.default_rng(0)
    rows = 1.0 * ((random.random((2000, 1)) < 0.5) ^ (random.random((2000, 3)) < [0.1, 0, 0.1]))
    rows[::2, 0] = rows[1::2, 2] = np.nan
    assert Model.learn(rows).predict({0: 1.0})[2] == pytest.approx(0.82, abs=0.05)


@pytest.mark.parametrize("make", [Model.fit, Model.learn])
def test_a_variable_never_observed_changes_nothing(make):
    rows = np.array([[1, 1, np.nan], [0, 0, np.nan], [1, 0, np.nan]])
    expected = Model.fit(rows[:, :2]).predict({0: 1.0})
    assert make(rows).predict({0: 1.0})[:2] == pytest.approx(expected, abs=1e-6)


def twins_and_an_outsider():
    return Model.fit([[1, 1, 1, 0]] * 30 + [[1, 0, 0, 1]] * 20 + [[0, 0, 0, 0]] * 50, 1.0)


def test_variety_passes_over_the_twin_of_a_pick():
    model = twins_and_an_outsider()
    assert model.recommend({0: 1.0}, n=10)[2] == 3
    assert model.recommend({0: 1.0}, n=10, variety=0.01)[2] == 3
    assert model.recommend({0: 1.0}, n=10, variety=1.0)[1] == 3
    assert sorted(model.recommend({0: 1.0}, n=10, variety=1.0)) == [1, 2, 3]
    assert model.recommend({0: 1.0}, n=0) == []


def test_serendipity_prefers_what_is_not_known():
    assert serendipity([0.9, 0.6, -0.1], [0.9, 0.1, 2.0]) == pytest.approx([0.09, 0.54, 0.0])
    familiarity = Model.fit([[1, 1, 1, 0]] * 45 + [[1, 1, 1, 1]] * 5 + [[0, 0, 0, 0]] * 50)
    assert twins_and_an_outsider().serendipity({0: 1.0}, familiarity).argmax() == 3


def test_an_explanation_adds_up_to_the_estimate():
    rows = np.random.default_rng(0).random((80, 5)) < 0.4
    model = Model.fit(rows, features=[And(0, 1), Or(2, 3), And(1, 3)])
    evidence = {0: 0.0, 2: 1.0}
    shares = model.explain(evidence, 4)
    assert list(shares) == [0, 2, And(0, 1), Or(2, 3)]
    assert model.predict({})[4] + sum(shares.values()) == pytest.approx(model.predict(evidence)[4])


def test_frequent_pairs_come_most_even_first():
    rows = [[1, 1, 1, 0]] * 5 + [[1, 1, 0, 0]] * 4 + [[1, 0, 0, 1]]
    assert propose_from_frequency(Model.fit(rows), 1) == [And(0, 2), And(1, 2)]
    assert propose_from_frequency(Model.fit(rows), 0)[2:] == [And(0, 1), And(0, 3)]
    assert propose_from_frequency(Model.fit(rows, features=[And(0, 2)]), 1) == [And(1, 2)]


def test_errors_propose_the_interaction_and_utility_prunes_the_rest():
    rows = [[a ^ b, a, b, c, d] for a, b, c, d in product([0, 1], repeat=4)] * 20
    proposed = propose_from_errors(Model.fit(rows), 0.1)
    assert proposed == [And(1, 2), And(0, 2), And(0, 1)]
    assert propose_from_errors(Model.fit(rows), 0.6) == []
    assert propose_from_errors(Model.fit(rows, features=proposed), 0.1) == []
    useless = And(3, 4, Not(0), 0)
    assert prune(Model.fit(rows, features=[useless, And(1, 2)]), 0.01) == [And(1, 2)]


@pytest.mark.parametrize("sparse", [False, True])
def test_interchangeable_variables_are_grouped(sparse):
    random = np.random.default_rng(0)
    rows = np.zeros((3000, 13))
    for row in rows:
        words, context = [([0, 1, 2], [5, 6, 7, 8]), ([3, 4], [9, 10, 11, 12])][random.integers(2)]
        if random.random() < 0.3:
            row[[random.choice(words), *random.choice(context, 2)]] = 1
    model = Model.fit(rows, centre=False, sparse=sparse)
    assert set(propose_from_weights(model, range(5))) == {Or(0, 1, 2), Or(3, 4)}


FITTED = Model.fit([[1, 0], [1, 1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model.fit([1, 0]), "records × variables"),
        (lambda: Model.fit([[2, 0]]), "between 0 and 1"),
        (lambda: Model.fit([[np.inf]]), "between 0 and 1"),
        (lambda: Model.fit([[1]], -1), "confidence"),
        (lambda: Model.fit([[1]], np.nan), "confidence"),
        (lambda: Model.fit([[1]], repeats=[1, 2]), "repeats"),
        (lambda: Model.fit([[0.5]], sparse=True), "plain 0/1"),
        (lambda: Model.fit([[1]], features=[And(0, 1)]), "do not have"),
        (lambda: Model.fit([[1]], features=[0]), "not a feature"),
        (lambda: Model.learn([[1]], psi=-1), "psi"),
        (lambda: And(), "at least one"),
        (lambda: Or(0, -1), "neither"),
        (lambda: FITTED.predict({2: 1.0}), "no variable 2"),
        (lambda: FITTED.predict({-1: 1.0}), "no variable -1"),
        (lambda: FITTED.predict({0: np.nan}), "between 0 and 1"),
        (lambda: FITTED.predict({}, "guess"), "method"),
        (lambda: FITTED.predict({}, threshold=0), "threshold"),
        (lambda: FITTED.recommend({}, variety=2), "variety"),
        (lambda: FITTED.recommend({}, n=-1), "n must"),
        (lambda: FITTED.joint({0: 0.5}), "0 or 1"),
        (lambda: FITTED.explain({0: 1.0}, 0), "is evidence"),
        (lambda: FITTED.set_records({}), "growing"),
        (lambda: serendipity([1, 1], [1]), "same shape"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
