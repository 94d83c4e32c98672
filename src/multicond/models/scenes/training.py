"""Fitting the scene model, by maximum likelihood and then by the margin."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma, log_softmax

from multicond.models.scenes.bounds import Objects, even_tallies, gradient, infer
from multicond.models.topics.variational import Corpus
from multicond.solvers.lbfgs import maximize
from multicond.solvers.margin.alternation import Classifier
from multicond.solvers.margin.problem import costed

SMOOTHING = 0.01
PRIOR_RANGE = 1e-3, 1e3
LIKELIHOOD_PASSES, FIRST_PASSES, MARGIN_PASSES = 5, 30, 2


def softmax_regression(features: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the θ that maximises Σ log softmax(θ·g) − ½‖θ‖², given one-hot rows of ``truth``."""

    def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        log_posterior = log_softmax(features @ point.reshape(features.shape[1], -1), axis=1)
        slope = features.T @ (truth - np.exp(log_posterior))
        return np.vdot(truth, log_posterior) - point @ point / 2, slope.ravel() - point

    start = np.zeros(features.shape[1] * truth.shape[1])
    return maximize(value_and_gradient, start, 500, 1e-6).point.reshape(features.shape[1], -1)


def fit_likelihood(
    corpus: Corpus,
    truth: np.ndarray,
    objects: Objects,
    n_rounds: int,
    on_round: Callable[[], object],
) -> tuple[Objects, list[float]]:
    """Run variational EM. Return the model, and −Σ_d B_d(y_d) after each round."""
    scenes, tallies, history = truth.argmax(axis=1), even_tallies(corpus, objects.priors), []
    for _ in range(n_rounds):
        bounds, by_word = infer(corpus, objects, tallies, LIKELIHOOD_PASSES, truth)
        priors = objects.priors
        posteriors = priors[scenes] + tallies[np.arange(len(scenes)), scenes]
        # Minka's fixed point for a Dirichlet prior under expected counts.
        numerators = truth.T @ (digamma(posteriors) - digamma(priors)[scenes])
        denominators = truth.T @ (
            digamma(posteriors.sum(axis=1)) - digamma(priors.sum(axis=1))[scenes]
        )
        priors = np.clip(
            priors * numerators / np.maximum(denominators, 1e-300)[:, None], *PRIOR_RANGE
        )
        objects = Objects(np.log(priors), np.log(by_word + SMOOTHING))
        history.append(-bounds.sum())
        on_round()
    return objects, history


def fit_margin(
    corpus: Corpus,
    features: np.ndarray,
    classifier: Classifier,
    objects: Objects,
    n_rounds: int,
    on_round: Callable[[], object],
) -> tuple[Objects, np.ndarray, list[float]]:
    """Return the model, θ, and the objective after each round of descent on

        ½‖θ‖² − Σ_d B_d(y_d) + C Σ_d max_y [ℓ_d(y) + F_d(y) − F_d(y_d)],     F(y) = θ_y·g + B_d(y).

    θ comes from the solver, with the bounds folded into its losses. The objects then ascend
    Σ_dy [(1 + C) 1(y = y_d) − ω_d(y)] B_d(y). Some of those weights are negative, so EM does not
    apply: a gradient step is tried, and kept only if the objective falls.
    """
    problem, C = classifier.problem, classifier.C
    truth = np.eye(len(problem.signs))[problem.truth]
    margins, all_scenes = problem.losses[problem.loss_rows, : truth.shape[1]], np.ones(truth.shape)

    def evaluate(objects: Objects, tallies: np.ndarray, n_passes: int) -> tuple[np.ndarray, float]:
        bounds, _ = infer(corpus, objects, tallies, n_passes, all_scenes)
        own = np.sum(truth * bounds, axis=1, keepdims=True)
        classifier.problem = costed(problem.forest, problem.truth, margins + bounds - own)
        return classifier.refit(features), classifier.objective - own.sum()

    tallies, step, history = even_tallies(corpus, objects.priors), 0.1, []
    theta, objective = evaluate(objects, tallies, FIRST_PASSES)
    for _ in range(n_rounds):
        weights = (1 + C) * truth - C * classifier.shares()
        slope = gradient(
            objects, tallies, infer(corpus, objects, tallies.copy(), 1, weights)[1], weights
        )
        # Dividing by expected counts evens out the parameters' curvature.
        expected = objects.word_probabilities * np.einsum("dy,dyk->k", truth, tallies)
        scaled = slope.log_priors / truth.sum(axis=0)[:, None], slope.logits / (expected + 100)
        moves = (step * part / max(np.abs(part).max(), 1e-300) for part in scaled)
        trial = Objects(*(part + move for part, move in zip(objects, moves, strict=True)))
        trial_tallies = tallies.copy()
        trial_theta, trial_objective = evaluate(trial, trial_tallies, MARGIN_PASSES)
        if trial_objective < objective:
            objects, tallies, theta, objective = trial, trial_tallies, trial_theta, trial_objective
            step = min(1.2 * step, 0.5)
        else:
            step /= 3
        history.append(objective)
        on_round()
    return objects, theta, history
