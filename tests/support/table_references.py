"""A table member's probabilities, in plain double precision from their definitions."""

import itertools

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.ensemble.member import LEAST_TARGET_VARIANCE


def components(member):
    """Yield each component's index, mean and covariance."""
    gaussians = member.gaussians
    for k in range(len(member.log_weights)):
        yield k, gaussians.means[:, k], np.linalg.inv(gaussians.precisions[..., k].astype(float))


def completions(member, codes):
    """Yield every way to fill a row's hidden levels: log p(levels | component), and the effects."""
    levels = member.levels
    choices = [
        range(levels.starts[i] + 1, levels.starts[i + 1])
        if codes[j] == GAP
        else [levels.starts[i] + 1 + codes[j]]
        for i, j in enumerate(levels.columns)
    ]
    for rows in map(list, itertools.product(*choices)):
        effects = levels.effects[rows].sum(axis=0, dtype=float) if levels.effects.size else 0
        yield levels.log_probabilities[rows].sum(axis=0, dtype=float), effects


def log_joint(member, codes, values):
    """Return log p(component, seen cells), by summing over the hidden levels."""
    seen = ~np.isnan(values)
    scores = member.log_weights + logsumexp([own for own, _ in completions(member, codes)], axis=0)
    if seen.any():
        scores += [
            multivariate_normal.logpdf(values[seen], mean[seen], covariance[np.ix_(seen, seen)])
            for _, mean, covariance in components(member)
        ]
    return scores


def responsibilities(member, codes, values):
    scores = log_joint(member, codes, values)
    return np.exp(scores - logsumexp(scores))


def conditional_normals(member, values, position):
    """Return the mean and the variance of a hidden Gaussian cell in each component."""
    seen, moments = ~np.isnan(values), []
    for _, mean, covariance in components(member):
        slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[seen, position])
        explained = slopes @ covariance[seen, position]
        shift = slopes @ (values - mean)[seen]
        moments.append((mean[position] + shift, covariance[position, position] - explained))
    return np.transpose(moments)


def target_mixture(member, codes, values):
    """Return the shares, means and variances of a numeric target, by completion and component."""
    means, variances = conditional_normals(member, values, 0)
    log_chances, effects = map(np.array, zip(*completions(member, codes), strict=True))
    chances = np.exp(log_chances - logsumexp(log_chances, axis=0))
    shares = chances * responsibilities(member, codes, values)
    return shares, means + effects, variances + LEAST_TARGET_VARIANCE


def objective(member, batch):
    """Return Σ terms · (log p(x, y), log p(x), −squared error / 2) over a batch's rows."""
    total = 0.0
    for codes, values, y, weights in zip(
        batch.codes, batch.values, batch.targets, batch.terms, strict=True
    ):
        scores, error = log_joint(member, codes, values), 0.0
        with_target = scores[member.owners == y]
        if member.gaussians.n_targets:
            # Training takes a component's hidden effects to be normal, with their exact moments.
            shares, means, variances = target_mixture(member, codes, values)
            chances = shares / shares.sum(axis=0)
            mean = (chances * means).sum(axis=0)
            variance = variances + (chances * (means - mean) ** 2).sum(axis=0)
            with_target = scores + norm.logpdf(y, mean, np.sqrt(variance))
            error = (shares * means).sum() - y
        total += weights @ [logsumexp(with_target), logsumexp(scores), -(error**2) / 2]
    return total
