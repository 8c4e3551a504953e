"""Our own solvers against scikit-learn, SciPy and the definitions."""

from random import Random

import numpy as np
import pytest
import scipy.optimize
from sklearn import ensemble, linear_model
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR
from xgboost import XGBRegressor

from frpbench import InnerFold
from frpbench_learners.boosting import FINAL_FACTOR, Boosting
from frpbench_learners.deep_network import deep_network
from frpbench_learners.evolution import MAX_DEPTH, TOURNAMENT, Evolution
from frpbench_learners.gaussian_process import Evidence, GaussianProcess, most_probable
from frpbench_learners.kernel_machines import MinimaxMachine, RadialBasisNetwork, SupportVectors
from frpbench_learners.kernels import KERNELS
from frpbench_learners.linear import Ridge
from frpbench_learners.networks import OneLayerNetwork, TwoLayerNetwork, forward, unpack
from frpbench_learners.replicates import merge_replicates
from frpbench_learners.symbolic import Multigene, correlation
from frpbench_learners.trees import DecisionTree, ExtraTrees, RandomForest


def noisy_rows(count=60, seed=0):
    """A third of the rows repeat another's inputs."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(count * 2 // 3, 3))
    x = np.vstack([x, x[: count // 3]])
    return x, np.sin(x[:, 0]) + 0.5 * x[:, 0] * x[:, 1] + generator.normal(0, 0.1, len(x))


X, Y = noisy_rows()
NEW = noisy_rows(30, 1)[0]

REFERENCE_KERNELS = {
    "exponential": kernels.Matern(1.0, nu=0.5),
    "matern32": kernels.Matern(1.0, nu=1.5),
    "matern52": kernels.Matern(1.0, nu=2.5),
    "squared-exponential": kernels.RBF(1.0),
    "rational-quadratic": kernels.RationalQuadratic(1.0, alpha=1.0),
}


def reference_process(kernel, signal, noise):
    return GaussianProcessRegressor(signal * REFERENCE_KERNELS[kernel], alpha=noise, optimizer=None)


@pytest.mark.parametrize("kernel", KERNELS)
def test_gaussian_process_predicts_as_scikit_learn_does(kernel):
    ours = GaussianProcess(kernel).fit(X, Y)
    theirs = reference_process(kernel, ours.signal_, ours.noise_).fit(X / ours.lengths_, (Y - Y.mean()) / Y.std())
    assert ours.predict(NEW) == pytest.approx(Y.mean() + Y.std() * theirs.predict(NEW / ours.lengths_), abs=1e-6)
    assert ours.lengths_[2] > 2 * ours.lengths_[0]  # the third input is noise


@pytest.mark.parametrize("kernel", KERNELS)
def test_evidence_differs_from_scikit_learn_s_by_a_constant(kernel):
    gaps = [
        Evidence(theta, merge_replicates(X, Y), kernel).value
        - reference_process(kernel, *np.exp(theta[3:])).fit(X / np.exp(theta[:3]), Y).log_marginal_likelihood_value_
        for theta in np.random.default_rng(2).normal(size=(3, 5))
    ]
    assert gaps == pytest.approx([gaps[0]] * 3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_evidence_gradient_matches_finite_differences(kernel):
    rows, theta = merge_replicates(X, Y), np.random.default_rng(3).normal(size=5)
    numeric = scipy.optimize.approx_fprime(theta, lambda t: Evidence(t, rows, kernel).value)
    assert Evidence(theta, rows, kernel).derivatives()[0] == pytest.approx(numeric, abs=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_scipy_finds_little_more_evidence_than_newton_s_steps(kernel):
    rows, centre, spread = merge_replicates(X, Y / Y.std()), np.log([7, 7, 7, 2, 0.05]), np.array([1, 1, 1, 3, 3])

    def loss(theta):
        return 0.5 * np.sum(((theta - centre) / spread) ** 2) - Evidence(theta, rows, kernel).value

    ours, theirs = loss(most_probable(rows, kernel, centre, spread).theta), scipy.optimize.minimize(loss, centre).fun
    assert ours < theirs + 0.5 < loss(centre) - 10


@pytest.mark.parametrize("y", [np.ones(len(X)), X[:, 0]], ids=["constant", "exact"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_gaussian_process_fits_tests_with_no_scatter(kernel, y):
    assert GaussianProcess(kernel).fit(X, y).predict(X) == pytest.approx(y, abs=0.01)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(("count", "epochs"), [(60, 40), (450, 40), (60, 3000)], ids=["one batch", "three", "stops"])
def test_the_deep_network_trains_as_scikit_learn_s_does(count, epochs):
    from sklearn.neural_network import MLPRegressor

    x, y = noisy_rows(count)
    ours = deep_network(layers=3, neurons=6, epochs=epochs)
    ours.random_state = 4
    settings = {"activation": "tanh", "alpha": 0.3, "learning_rate_init": 0.005, "max_iter": epochs, "random_state": 4}
    theirs = MLPRegressor(hidden_layer_sizes=(6, 6, 6), **settings).fit(x, y)
    assert ours.fit(x, y).predict(NEW) == pytest.approx(theirs.predict(NEW), abs=1e-3)
    assert theirs.n_iter_ < 3000


def test_a_tree_and_its_trial_are_scikit_learn_s():
    from sklearn.tree import DecisionTreeRegressor

    settings = {"max_depth": 4, "min_samples_leaf": 2, "random_state": 1}
    theirs = DecisionTreeRegressor(**settings).fit(X, Y).predict(NEW)
    assert DecisionTree(**settings).fit(X, Y).predict(NEW) == pytest.approx(theirs)
    assert DecisionTree(**settings).tune(InnerFold(X, Y, *noisy_rows(30, 1)), set())[0] == pytest.approx(theirs)
    with pytest.raises(ValueError, match="max_depth"):
        DecisionTree(max_depth=0).fit(X, Y)


@pytest.mark.parametrize(("kind", "neurons"), [(OneLayerNetwork, 3), (OneLayerNetwork, 20), (TwoLayerNetwork, 4)])
def test_scipy_cannot_improve_on_levenberg_marquardt(kind, neurons):
    network = kind(neurons, alpha=0.1, epochs=500, tolerance=1e-7, random_state=0).fit(X, Y)

    def residuals(weights):
        return np.concatenate([forward(unpack(weights, network.sizes_), X.T)[-1][0] - Y, np.sqrt(0.1) * weights])

    polished = scipy.optimize.least_squares(residuals, network.weights_)
    assert np.sum(residuals(network.weights_) ** 2) / 2 < 1.002 * polished.cost
    assert np.std(network.predict(X) - Y) < 0.3 * Y.std()


def test_a_network_s_weights_give_the_same_output_in_scikit_learn():
    from sklearn.neural_network import MLPRegressor

    ours = TwoLayerNetwork(4, random_state=0).fit(X, Y)
    theirs = MLPRegressor(hidden_layer_sizes=(4, 4), activation="tanh").partial_fit(X, Y)
    theirs.coefs_, theirs.intercepts_ = zip(*ours.layers(), strict=True)
    assert ours.predict(NEW) == pytest.approx(theirs.predict(NEW))


def test_ridge_and_the_radial_basis_output_agree_with_scikit_learn():
    assert Ridge(2.0).fit(X, Y).predict(NEW) == pytest.approx(linear_model.Ridge(2.0).fit(X, Y).predict(NEW))
    network = RadialBasisNetwork(units=10, random_state=0).fit(X, Y)
    seen, new = (rbf_kernel(x, network.centres_, gamma=0.5 / network.width_**2) for x in (X, NEW))
    assert network.predict(NEW) == pytest.approx(linear_model.Ridge(network.alpha).fit(seen, Y).predict(new))


def test_minimax_machine_solves_the_minimax_problem():
    x, y, epsilon, ridge = X[:25], Y[:25], 0.2, 1e-3
    machine = MinimaxMachine(1.5, epsilon, ridge).fit(x, y)
    # Minimise sqrt(a'Su a) + sqrt(a'Sv a) with a'(mean u - mean v) = 1, where u, v = (y +- epsilon, kernel).
    points = np.column_stack([y, rbf_kernel(x, x, gamma=0.5 / 1.5**2)])
    covariance = np.cov(points.T, bias=True) + np.diag([0] + [ridge] * len(y))

    def normal(rest):
        return np.concatenate([[1 / (2 * epsilon)], rest])

    best = scipy.optimize.minimize(
        lambda rest: 2 * np.sqrt(normal(rest) @ covariance @ normal(rest)), np.zeros(len(y)), tol=1e-10
    )
    a = normal(best.x)
    assert machine.details()["probability_bound"] == pytest.approx(1 / (1 + best.fun**2), rel=1e-5)
    assert machine.predict(x) == pytest.approx((points.mean(axis=0) @ a - points[:, 1:] @ a[1:]) / a[0], abs=1e-3)


def test_native_boosting_equals_the_scikit_learn_wrapper_and_stops_where_it_says():
    settings = {"max_depth": 3, "learning_rate": 0.2, "subsample": 1.0, "min_child_weight": 2, "max_bin": 64}
    predicted, settled = Boosting(**settings).tune(InnerFold(X, Y, *noisy_rows(30, 1)), set())
    settled["n_estimators"] //= FINAL_FACTOR
    theirs = XGBRegressor(**settings, **settled, n_jobs=1).fit(X, Y).predict(NEW)
    assert predicted == pytest.approx(theirs, abs=1e-5)
    assert Boosting(**settings, **settled).fit(X, Y).predict(NEW) == pytest.approx(theirs, abs=1e-5)


def test_evolved_terms_beat_a_line_and_their_formula_is_the_model():
    model = Multigene(random_state=0).fit(X, Y)
    new, measured = noisy_rows(90, 5)
    assert np.std(model.predict(new) - measured) < 0.7 * np.std(Ridge().fit(X, Y).predict(new) - measured)
    names = {"a": new[:, 0], "b": new[:, 1], "c": new[:, 2], "tanh": np.tanh, "sqrt": np.sqrt}
    assert eval(model.formula(["a", "b", "c"]), names) == pytest.approx(model.predict(new))


@pytest.mark.parametrize("seed", range(5))
def test_evolution_finds_a_planted_term_and_keeps_its_trees_shallow(seed):
    columns = list(np.random.default_rng(seed).normal(size=(4, 50)))
    planted = (columns[0] + columns[1]) * columns[2]
    trees = Evolution(4, Random(seed)).run(lambda tree: -np.abs(tree.values(columns) - planted).mean(), 600, 12)
    assert trees[0].values(columns) == pytest.approx(planted)
    assert max(tree.depth for tree in trees) == MAX_DEPTH


def test_a_tournament_is_won_by_the_best_of_its_draws():
    evolution, generator = Evolution(1, Random(0)), np.random.default_rng(0)
    ours = np.bincount([evolution._winner(range(10)) for _ in range(20_000)], minlength=10)
    drawn = np.bincount(generator.integers(10, size=(20_000, TOURNAMENT)).min(axis=1), minlength=10)
    assert ours == pytest.approx(drawn, abs=250)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(RandomForest, ensemble.RandomForestRegressor), (ExtraTrees, ensemble.ExtraTreesRegressor)]
)
def test_a_forest_is_scikit_learn_s(ours, theirs):
    settings = {"n_estimators": 20, "min_samples_leaf": 2, "max_features": 0.7, "random_state": 5}
    assert ours(**settings).fit(X, Y).predict(NEW) == pytest.approx(theirs(**settings).fit(X, Y).predict(NEW))
    with pytest.raises(ValueError, match="max_features"):
        ours(max_features=1.5).fit(X, Y)


@pytest.mark.filterwarnings("ignore:Solver terminated early")
def test_a_support_vector_trial_predicts_nearly_as_scikit_learn_does():
    settings = {"C": 2.0, "gamma": 0.3, "epsilon": 0.05}
    predicted, _ = SupportVectors(**settings).tune(InnerFold(X, Y, *noisy_rows(30, 1)), set())
    assert predicted == pytest.approx(SVR(**settings).fit(X, Y).predict(NEW), abs=0.02)


def test_a_network_s_trial_gives_the_best_epoch_s_predictions():
    new, measured = noisy_rows(30, 1)
    settings = {"neurons": 12, "alpha": 0.001, "random_state": 0}
    predicted, settled = OneLayerNetwork(**settings).tune(InnerFold(X, Y, new, measured), set())
    each = [OneLayerNetwork(**settings, epochs=n).fit(X, Y).predict(new) for n in range(1, settled["epochs"] + 1)]
    assert predicted == pytest.approx(min(each, key=lambda values: np.sum((values - measured) ** 2)), abs=1e-5)
    assert settled["epochs"] < OneLayerNetwork.epochs


def test_the_fitness_of_a_gene_is_the_size_of_its_correlation():
    residuals = (Y - Y.mean()) / np.linalg.norm(Y - Y.mean())
    assert correlation(-X[:, 0], residuals) == pytest.approx(abs(np.corrcoef(Y, X[:, 0])[0, 1]))
    assert correlation(np.ones(len(Y)), residuals) == correlation(1.0, residuals) == 0
