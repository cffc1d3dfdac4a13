"""From Python's values to the few kinds that the native module takes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Text: TypeAlias = str | os.PathLike[str]
Handle: TypeAlias = int | str
Value: TypeAlias = ArrayLike | Text | Sequence[Text]
#: A token, its value, or a dictionary of both.
Parameter: TypeAlias = Value | Mapping[str, Value]


def flatten(arguments: Iterable[Parameter | None], keywords: Mapping[str, Value]) -> list[object]:
    """`None` is an argument that was left out. A keyword loses its last `_`, as in `from_`."""
    values: list[object] = []
    for argument in arguments:
        if isinstance(argument, Mapping):
            for token, value in argument.items():
                values += token, convert(value)
        elif argument is not None:
            values.append(convert(argument))
    for token, value in keywords.items():
        values += token.removesuffix("_"), convert(value)
    return values


def convert(value: object) -> object:
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple) and value and isinstance(value[0], str | os.PathLike):
        return [os.fspath(text) for text in value]
    array = np.asarray(value)
    if array.dtype.kind not in "biufU":
        raise TypeError(f"expected numbers or strings, not {type(value).__name__} of {array.dtype}")
    if array.ndim == 0:
        return array.item()
    if array.dtype.kind == "U":
        return array.ravel().tolist()
    is_huge = array.dtype.kind == "u" and array.size > 0 and array.max() >= 2**63
    wide, narrow = (np.float64, np.float32) if array.dtype.kind == "f" or is_huge else (np.int64, np.int32)
    return np.require(array, narrow if np.can_cast(array.dtype, narrow) else wide, ["C", "A"]).reshape(-1)
