"""Plain, slow versions of the kernels, written from the definitions."""

import itertools

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal


def stacked_covariances(model):
    """Return a full matrix for each component of a fitted mixture."""
    n_components, n_columns = model.means_.shape
    compact, eye = model.covariances_, np.eye(n_columns)
    return {
        "full": lambda: compact,
        "tied": lambda: np.array([compact] * n_components),
        "diag": lambda: compact[:, None] * eye,
        "spherical": lambda: compact[:, None, None] * eye,
    }[model.covariance_type]()


def mixture_log_marginal(model, row, columns, label=None):
    """Return log p(the observed cells among some columns, and the label if given), by SciPy."""
    seen = [column for column in columns if not np.isnan(row[column])]
    parts = []
    for weight, mean, covariance, owner in zip(
        model.weights_,
        model.means_,
        stacked_covariances(model),
        model.component_classes_,
        strict=True,
    ):
        if label is None or owner == label:
            block = covariance[np.ix_(seen, seen)]
            density = multivariate_normal.logpdf(row[seen], mean[seen], block) if seen else 0
            parts.append(np.log(weight) + density)
    return logsumexp(parts)


def all_documents(n_words):
    return np.array(list(itertools.product([0, 1], repeat=n_words)), dtype=float)


def harmonium_log_joint(weights, biases, n_words):
    """Return log p(x, y) for every document (rows) and class (columns), by enumeration."""
    documents = all_documents(n_words)
    has_classes = len(weights) > n_words
    class_weights = weights[n_words:] if has_classes else np.zeros((1, weights.shape[1]))
    hidden = (documents @ weights[:n_words])[:, None] + class_weights
    scores = (documents @ biases[:n_words])[:, None] + (hidden**2).sum(axis=2) / 2
    scores += biases[n_words:] if has_classes else 0
    return scores - logsumexp(scores)


def fitted_harmonium_log_joint(model):
    weights, biases = model.components_.T, model.intercept_visible_
    if hasattr(model, "classes_"):
        weights = np.vstack([weights, model.class_components_.T])
        biases = np.append(biases, model.intercept_class_)
    return harmonium_log_joint(weights, biases, model.n_features_in_)


def harmonium_log_marginal(log_joint, document, columns, label=None):
    """Return log p(some words of a document, and the label if given)."""
    matches = (all_documents(len(document))[:, columns] == document[columns]).all(axis=1)
    return logsumexp(log_joint[matches] if label is None else log_joint[matches, label])


def equation_4(log_marginal, terms, views, X, labels):
    """Return the mean over rows of Σ w log p(A | B) / Σ w. A label of None is absent."""
    total = 0.0
    for term, weight in terms.items():
        predicted, _, given = term.partition("|")
        for sign, side in (1, f"{predicted},{given}"), (-1, given):
            names = side.split(",")
            columns = sorted({column for name in names for column in views.get(name, [])})
            for row, label in zip(X, labels, strict=True):
                total += sign * weight * log_marginal(row, columns, label if "y" in names else None)
    return total / len(X) / sum(terms.values())


def precision_over_tie_orders(similarities, relevant, recall):
    """Return average precision and precision at each recall, averaged over every tie order."""
    ties = [np.flatnonzero(similarities == value) for value in np.unique(similarities)[::-1]]
    needed = np.ceil(recall * relevant.sum() - 1e-9).astype(int)
    averages, curves = [], []
    for orders in itertools.product(*map(itertools.permutations, ties)):
        ranks = np.flatnonzero(relevant[np.concatenate(orders)]) + 1
        precisions = np.arange(1, len(ranks) + 1) / ranks
        averages.append(precisions.mean())
        curves.append(precisions[needed - 1])
    return np.mean(averages), np.mean(curves, axis=0)


def central_differences(function, point, step=1e-5):
    shifts = step * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + shift) - function(point - shift)) / (2 * step) for shift in shifts]
    return np.reshape(slopes, point.shape)


def random_parents(n_nodes, random):
    """A random forest whose parents come before their children."""
    return np.array([random.integers(-1, node) if node else -1 for node in range(n_nodes)])


def labelling_features(X, parents, labels, n_labels):
    """f(x, y): the features summed by label, above the counts of (parent's label, label)."""
    labels, edges = np.asarray(labels), np.zeros((n_labels, n_labels))
    np.add.at(edges, (labels[parents[parents >= 0]], labels[parents >= 0]), 1)
    return np.vstack([X.T @ np.eye(n_labels)[labels], edges])
