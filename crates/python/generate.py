"""Writes tomales/_requests.py from the renderer's table of requests. Run it after changing that table."""

import keyword
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TABLE = HERE.parent / "scene/src/ri/request.rs"
OUTPUT = HERE / "tomales/_requests.py"

HEAD = '''"""The requests as methods. Written by generate.py: do not edit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager as Block
from typing import TypeVar

from numpy.typing import ArrayLike

from ._values import Handle, Parameter, Text, Value

T = TypeVar("T")


class Requests(ABC):
    @abstractmethod
    def _call(self, name: str, arguments: Iterable[Parameter | None], keywords: Mapping[str, Value]) -> None: ...

    @abstractmethod
    def _handle(self, given: Handle | None) -> Handle: ...

    @abstractmethod
    def _block(self, begun: T, end: Callable[[], None], renders: bool) -> Block[T]: ...
'''

TYPES = {
    "f32": "float",
    "i32": "int",
    "u32": "int",
    "bool": "bool | int",
    "String": "Text",
    "Handle": "Handle",
    "BasisChoice": "str | ArrayLike",
    "Vec<f32>": "ArrayLike",
    "Vec<u32>": "ArrayLike",
    "Vec<String>": "Sequence[Text]",
    "Option<f32>": "float | None = None",
    "Option<i32>": "int | None = None",
    "Option<String>": "str | None = None",
}


def method(name: str, fields: list[tuple[str, str]]) -> str:
    """Fields are named up to the first that may be several arguments, such as a vector or a parameter list."""
    named = []
    for field, kind in fields:
        if kind not in TYPES:
            break
        named.append((field + "_" * keyword.iskeyword(field), TYPES[kind]))
    rest = [kind for _, kind in fields[len(named) :]]
    has_list = any("Parameters" in kind or "Value" in kind for kind in rest)
    formal = ["self", *(f"{field}: {kind}" for field, kind in named)]
    actual = [field for field, _ in named]
    result, first, last = "None", "", ""
    if name == "ObjectBegin":
        formal[-1] += " | None = None"
    formal += ["/"] if has_list else []
    formal += [f"*more: {'Parameter' if has_list else 'Value'}"] if rest else []
    if rest == ["(Handle, Parameters)"]:
        formal.append("handle: Handle | None = None")
        actual.append("handle")
    if name == "ObjectBegin" or rest == ["(Handle, Parameters)"]:
        result, first, last = "Handle", "        handle = self._handle(handle)\n", "        return handle\n"
    actual += ["*more"] if rest else []
    formal += ["**parameters: Value"] if has_list else []

    more = [field.replace("_", " ").removeprefix("handle and ") for field, _ in fields[len(named) :]]
    text = f"\n    def {name}({', '.join(formal)}) -> {result}:\n"
    text += f'        """`more`: {", ".join(more)}."""\n' if more not in ([], ["parameters"]) else ""
    text += f'{first}        self._call("{name}", [{", ".join(actual)}], {"parameters" if has_list else "{}"})\n{last}'
    if name.endswith("Begin"):
        block = name.removesuffix("Begin")
        begin = f"self.{name}({', '.join(actual + ['**parameters'] * has_list)})"
        begin, before = (begin, "") if last else ("None", f"        {begin}\n")
        text += f"\n    def {block}Block({', '.join(formal)}) -> Block[{result}]:\n{before}"
        text += (
            f"        return self._block({begin}, self.{block}End, renders={block in ('World', 'Frame')})\n"
        )
    return text


def source() -> str:
    table = re.sub(r"//.*", "", TABLE.read_text().split("\nrequests! {")[1])
    text = HEAD
    for name, body in re.findall(r"(\w+)\s*(?:\{(.*?)\})?", table, re.DOTALL):
        text += method(name, re.findall(r"(\w+): (\(.*?\)|\[.*?\]|[\w<>]+)", body))
    ruff = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(OUTPUT)]
    return subprocess.run(ruff, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    OUTPUT.write_text(source())
