"""Optimisers and inference routines that several families of models share."""
