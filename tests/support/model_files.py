"""Editing a model file."""

import json

import numpy as np


def rewrite_header(path, change):
    arrays = dict(np.load(path))
    header = json.loads(arrays.pop("header").item())
    change(header)
    np.savez(path, header=json.dumps(header), **arrays)
