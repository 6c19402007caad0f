"""The parameters and attributes of SVC and SVR, against those classes and dense solves."""

import copy
import pickle
from itertools import combinations

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR, tune
from scipy.special import expit
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels, rbf_kernel
from sklearn.svm import SVC, SVR


def exact_coefficients(kernel, targets, costs):
    system = np.pad(kernel + np.diag(1 / costs), (0, 1), constant_values=1)
    system[-1, -1] = 0
    return np.linalg.solve(system, np.append(targets, 0))[:-1]


def scores_of_pairs(fitted, kernel):
    """From the attributes, by the layout that SVC documents. `kernel` has a column a vector."""
    ends = np.cumsum(fitted.n_support_)
    of = [slice(end - count, end) for end, count in zip(ends, fitted.n_support_, strict=True)]
    dual = fitted.dual_coef_
    sums = [
        kernel[:, of[a]] @ dual[b - 1, of[a]] + kernel[:, of[b]] @ dual[a, of[b]]
        for a, b in combinations(range(len(of)), 2)
    ]
    return np.squeeze(np.transpose(sums) + fitted.intercept_)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("ours", "theirs"), [(LSSVC, SVC), (LSSVR, SVR)])
def test_every_parameter_is_taken_and_every_attribute_has_its_type(blobs, ours, theirs):
    other = theirs(kernel="linear", cache_size=500).fit(*blobs)
    own = ours(**other.get_params()).fit(*blobs)
    assert not hasattr(own, "predict_proba")
    for name in (name for name in dir(other) if name.endswith("_") and name[0] != "_"):
        expected, found = getattr(other, name), getattr(own, name)
        assert type(found) is type(expected), name
        assert np.ndim(found) == np.ndim(expected), name
        assert np.asarray(found).dtype == np.asarray(expected).dtype, name


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize(
    "estimator",
    [
        SVC(),
        LSSVC(),
        LSSVC(loss="squared_hinge"),
        LSSVC(landmarks=30),
        LSSVC(kernel="linear", class_weight={1: 3}),
        LSSVC(kernel="linear", loss="squared_hinge"),
    ],
    ids=repr,
)
def test_the_support_gives_the_scores_as_that_of_svc_does(blobs, estimator, count):
    rows, classes = blobs[0], blobs[1] % count
    weights = np.linspace(0.5, 2, len(rows))
    estimator.set_params(gamma=0.1, decision_function_shape="ovo").fit(rows, classes, weights)
    assert_array_equal(estimator.support_vectors_, rows[estimator.support_])
    assert_array_equal(classes[estimator.support_], np.repeat(range(count), estimator.n_support_))
    kernel = pairwise_kernels(
        rows, estimator.support_vectors_, estimator.kernel, filter_params=True, gamma=0.1
    )
    assert_allclose(
        scores_of_pairs(estimator, kernel), estimator.decision_function(rows), atol=1e-7
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("columns", [4, 90])  # few are solved for the weights, and many are not
def test_the_coefficients_are_those_of_a_dense_solve_without_the_rows_of_weight_0(kernel, columns):
    random = np.random.default_rng(0)
    rows, targets = random.normal(size=(50, columns)), random.normal(size=(50, 2))
    weights = np.arange(50) % 3
    kept = np.flatnonzero(weights)
    matrix = pairwise_kernels(rows[kept], metric=kernel, filter_params=True, gamma=0.1)
    signs = np.sign(targets)
    for kind, given, solved in ((LSSVR, targets, targets), (LSSVC, 1 * (signs > 0), signs)):
        fitted = kind(kernel=kernel, gamma=0.1, C=2, tol=1e-9).fit(rows, given, weights)
        expected = [exact_coefficients(matrix, one, 2 * weights[kept]) for one in solved[kept].T]
        assert_array_equal(fitted.support_, kept)
        assert_array_equal(fitted.n_support_, [len(kept)])
        assert_allclose(fitted.dual_coef_, expected, atol=1e-8)


def test_the_support_of_the_epsilon_loss_is_the_rows_outside_the_tube(blobs):
    rows, targets = blobs[0], blobs[0][:, 0] ** 2
    fitted = LSSVR(epsilon=0.5, tol=1e-9).fit(rows, targets)
    assert_array_equal(fitted.support_, np.flatnonzero(abs(fitted.predict(rows) - targets) > 0.5))
    for kernel in ("rbf", "linear"):
        with pytest.warns(UserWarning, match="one constant"):
            empty = LSSVR(kernel=kernel, epsilon=1e3).fit(rows, targets)
        assert (empty.support_vectors_.shape, empty.dual_coef_.shape) == ((0, 5), (1, 0))


def test_rows_that_a_narrow_kernel_sorts_keep_their_numbers():
    rows = np.random.default_rng(0).uniform(size=(6000, 2))
    fitted = LSSVR(gamma=1e4).fit(rows, np.sin(30 * rows[:, 0]))
    assert_array_equal(fitted.support_vectors_, rows[fitted.support_])


def test_sparse_rows_give_sparse_attributes_and_all_are_copies(blobs):
    dense = LSSVC(kernel="linear").fit(*blobs)
    sparse = LSSVC(kernel="linear").fit(scipy.sparse.csr_matrix(blobs[0]), blobs[1])
    for name in ("support_vectors_", "dual_coef_", "coef_"):
        assert_array_equal(getattr(sparse, name).toarray(), getattr(dense, name))
        getattr(dense, name)[:] = 0
        assert getattr(dense, name).any()


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_the_weights_follow_a_change_of_units_such_as_to_nanoseconds(blobs, scale):
    rows, targets = blobs[0], 100 + blobs[0] @ np.arange(1, 6)
    units = np.array([1e16, 1e9, 1, 1, 1e-9])
    plain = LSSVR(kernel="linear", scale=scale).fit(rows, targets)
    changed = LSSVR(kernel="linear", scale=scale).fit((rows + 170) * units, targets)
    assert_allclose(changed.coef_ * units, plain.coef_, rtol=1e-9)


def test_a_pickle_keeps_the_support_except_that_of_a_linear_model(blobs):
    rows, classes = blobs[0].copy(), blobs[1]
    curved, linear = LSSVC().fit(rows, classes), LSSVC(kernel="linear").fit(rows, classes)
    scaled = LSSVC(scale="standard").fit(rows, classes)
    rows[:] = 0
    for fitted in (pickle.loads(pickle.dumps(curved)), copy.deepcopy(linear), scaled):
        assert_array_equal(fitted.support_vectors_, blobs[0][fitted.support_])
    assert len(pickle.dumps(linear)) < rows.nbytes / 2
    with pytest.raises(AttributeError, match="holds only its weights"):
        _ = pickle.loads(pickle.dumps(linear)).dual_coef_
    with pytest.raises(AttributeError, match="holds them scaled"):
        _ = pickle.loads(pickle.dumps(scaled)).support_vectors_


@pytest.mark.parametrize("count", [2, 4])
def test_a_file_with_its_classes_in_another_order_gives_the_same_attributes(program, blobs, count):
    rows, classes = blobs[0], (blobs[1] + 1) % count
    dump_svmlight_file(rows, classes, "rows", zero_based=False)
    program("svm-train", "-g", "0.1", "-b", "1", "rows", "model")
    loaded, fitted = LSSVC.load("model"), LSSVC(gamma=0.1).fit(rows, classes)
    for name in ("n_support_", "support_vectors_", "dual_coef_", "intercept_"):
        assert_allclose(getattr(loaded, name), getattr(fitted, name), atol=1e-9)
    with pytest.raises(AttributeError, match="no numbers of rows"):
        _ = loaded.support_


def test_the_sigmoids_give_the_probabilities(program, blobs):
    rows, classes = blobs[0], 1 * (blobs[1] == 2)
    dump_svmlight_file(rows, classes, "rows", zero_based=False)
    program("svm-train", "-b", "1", "-c", "0.02", "rows", "model")
    for fitted in (LSSVC(probability=True, C=0.02).fit(rows, classes), LSSVC.load("model")):
        assert fitted.probB_ != 0
        exponents = fitted.probA_ * -fitted.decision_function(rows) + fitted.probB_
        assert_allclose(fitted.predict_proba(rows)[:, 0], expit(-exponents), atol=1e-6)
    plain = LSSVC().fit(rows, classes)
    assert plain.probA_.size == plain.probB_.size == 0
    with pytest.raises(NotFittedError, match="without probability=True"):
        plain.set_params(probability=True).predict_proba(rows)


@pytest.mark.parametrize("class_weight", [None, "balanced", {2: 5}])
def test_the_class_weights_are_those_of_svc(blobs, class_weight):
    rows, classes = blobs[0], np.minimum(blobs[1], 2)
    own, other = (kind(class_weight=class_weight).fit(rows, classes) for kind in (LSSVC, SVC))
    assert_allclose(own.class_weight_, other.class_weight_)


def test_each_pair_has_its_own_iterations():
    rows = np.random.default_rng(0).normal(size=(5000, 8))
    classes = np.append([0, 1, 0, 1], np.full(len(rows) - 4, 2))
    small, *large = LSSVC(C=100).fit(rows, classes).n_iter_
    assert small == 1
    assert min(large) > 1


def test_break_ties_follows_the_scores():
    random = np.random.default_rng(0)
    rows, classes, new = (
        random.normal(size=(60, 2)),
        np.arange(60) % 4,
        random.normal(size=(400, 2)),
    )
    fitted = LSSVC().fit(rows, classes)
    best = fitted.decision_function(new).argmax(axis=1)
    assert (fitted.predict(new) != best).any()
    assert_array_equal(fitted.set_params(break_ties=True).predict(new), best)
    with pytest.raises(ValueError, match="break_ties must be False"):
        fitted.set_params(decision_function_shape="ovo").predict(new)


def test_an_infinite_cost_interpolates(blobs):
    rows, targets = blobs[0][:40], np.arange(40.0)
    fitted = LSSVR(C=np.inf, gamma=1, tol=1e-9).fit(rows, targets, np.full(40, 3))
    assert_allclose(fitted.predict(rows), targets, atol=1e-6)


def test_a_function_as_the_kernel_gives_the_dense_solve_and_survives_a_pickle(blobs):
    rows, targets = blobs[0].copy(), blobs[1] + blobs[0][:, 0]
    fitted = LSSVR(kernel=laplacian_kernel, tol=1e-9).fit(rows[:80], targets[:80])
    rows[:] = 0
    expected = exact_coefficients(laplacian_kernel(blobs[0][:80]), targets[:80], np.ones(80))
    assert_allclose(
        pickle.loads(pickle.dumps(fitted)).predict(blobs[0]),
        laplacian_kernel(blobs[0], blobs[0][:80]) @ expected + fitted.intercept_,
        atol=1e-7,
    )
    assert list(tune(LSSVC(kernel=rbf_kernel), *blobs).params) == ["C"]


def test_a_function_keeps_its_own_copy_of_sparse_rows(blobs):
    rows = scipy.sparse.csr_matrix(blobs[0])
    fitted = LSSVR(kernel=rbf_kernel).fit(rows, blobs[1])
    before = fitted.predict(blobs[0])
    rows.data[:] = 0
    assert_array_equal(fitted.predict(blobs[0]), before)


def test_a_function_has_no_deviations(blobs):
    with pytest.raises(ValueError, match="has no deviations"):
        LSSVR(kernel=rbf_kernel).fit(*blobs).predict(blobs[0], return_std=True)


def test_a_function_may_take_rows_of_any_kind():
    def shared_letters(left, right):
        return [[len(set(one) & set(other)) for other in right] for one in left]

    fitted = LSSVC(kernel=shared_letters).fit(["ab", "abc", "xy", "xyz"], [0, 0, 1, 1])
    assert fitted.predict(["cab", "z", "a"]).tolist() == [0, 1, 0]
    assert fitted.shape_fit_ == (4,)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda left, right: left, r"shape \(120, 120\), not \(120, 5\)"),
        (lambda left, right: left @ right.T * np.nan, "returned nan at row 0, column 0"),
        (lambda left, right: np.triu(left @ right.T), "not symmetric"),
    ],
)
def test_a_function_that_is_no_kernel_is_refused(blobs, function, words):
    with pytest.raises(ValueError, match=words):
        LSSVC(kernel=function).fit(*blobs)


def test_coefficients_that_are_only_rounding_are_not_given():
    rows = np.random.default_rng(0).normal(size=(50, 3))
    exact = LSSVR(kernel="linear", C=np.inf).fit(rows, rows @ [1, 2, 3])
    np.testing.assert_allclose(exact.coef_, [[1, 2, 3]])
    with pytest.raises(AttributeError, match="lost to rounding"):
        _ = exact.dual_coef_
