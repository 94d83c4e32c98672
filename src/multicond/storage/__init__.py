"""Saving fitted models without pickle.

A file is a NumPy ``.npz``. Its entry ``header`` is JSON: the format's version, the arrays' shapes,
and the model as a class name, parameters and fitted attributes, with arrays held as other entries.

An estimator can be stored if all that it learns is in public attributes that end with an
underscore. A new estimator checks them in ``_check_state``, and a dataclass among them
needs a line in ``encoding.RECORDS``. An attribute that older files lack goes in ``migrations``.
"""

import json
import os
import zlib
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from sklearn.utils.validation import check_is_fitted

import multicond
from multicond.storage.encoding import Encoder, decode
from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError

__all__ = ["load", "save"]

FORMAT = 3
SIGNS_OF_DAMAGE = (
    # From the archive, and the headers of its arrays:
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError),
    # From building and checking the model:
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to a file, without pickle.

    If saving fails, an existing file is left as it was.

    Parameters
    ----------
    model : estimator
        A fitted multicond estimator, or a ``Pipeline`` of them. It may also have scikit-learn's
        scalers, one-hot and ordinal encoders, ``SimpleImputer``, count and tf-idf vectorisers
        and ``ColumnTransformer``.
    path : str or path-like
        Where to write. No suffix is added.

    Raises
    ------
    TypeError
        If the model holds something that a file cannot, such as a function.
    ValueError
        If its fitted attributes contradict each other, so that `load` would refuse the file.
    """
    check_is_fitted(model)
    encoder = Encoder()
    try:
        encoded = encoder.encode(model)
    except ValueError as error:
        raise ValueError(f"This model is not as a fit leaves it: {error}.") from error
    header = {
        "format": FORMAT,
        "version": multicond.__version__,
        "shapes": {name: array.shape for name, array in encoder.arrays.items()},
        "model": encoded,
    }
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, header=np.array(json.dumps(header)), **encoder.arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one.

    Loading runs no code from the file.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    ValueError
        If the file is damaged, such as by an array of the wrong shape or type, or needs a later
        release.
    """
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as entries:
                header = json.loads(entries["header"].item())
                if header["format"] > FORMAT:
                    raise InputError(
                        f"{path} has format {header['format']}, and this release of multicond "
                        f"reads up to format {FORMAT}. Upgrade to load it."
                    )
                arrays = dict(entries)
            for name, shape in header.get("shapes", {}).items():  # Release 0.1 lists none.
                if list(arrays[name].shape) != shape:
                    raise ValueError(f"{name} has shape {arrays[name].shape}, not {tuple(shape)}")
            return decode(header["model"], arrays)
        except InputError:
            raise
        except SIGNS_OF_DAMAGE as error:
            reason = " ".join(str(error).split())
            raise InputError(
                f"{path} is truncated, damaged or not a multicond model ({reason})."
            ) from error
