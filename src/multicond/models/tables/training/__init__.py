"""Training the mixtures of an ensemble on folds of the rows, and blending them."""
