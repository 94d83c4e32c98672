"""The estimators, in a package for each family with its maths and its kernels."""
