"""Prints the listing of a Python module's public names. Takes its directory and its name."""

import dis
import importlib
import inspect
import sys
from collections.abc import Callable, Iterator
from types import ModuleType


def of_module(path: str, module: ModuleType) -> Iterator[str]:
    own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
    for name in getattr(module, "__all__", own):
        if not name.startswith("_"):
            yield from of_value(f"{path}.{name}", getattr(module, name))


def of_value(path: str, value: object) -> Iterator[str]:
    yield path
    if inspect.ismodule(value):
        yield from of_module(path, value)
    elif inspect.isclass(value):
        yield from of_class(path, value)
    elif inspect.isfunction(value):
        yield from of_function(path, value)


def of_class(path: str, cls: type) -> Iterator[str]:
    protocols = {"__init__", "__enter__", "__aenter__", "__iter__", "__aiter__"}
    for base in cls.__mro__:
        if base not in (cls, object) and not any(part.startswith("_") for part in base.__module__.split(".")):
            yield f"{path} is a {base.__name__}"
        if base.__module__ == "builtins":
            continue
        # Before Python 3.13, only the code tells which attributes an instance is given.
        assigned = assigned_by(vars(base).get("__init__"))
        for name in [*vars(base), *inspect.get_annotations(base), *assigned]:
            if name in protocols or not name.startswith("_"):
                yield from of_value(f"{path}.{name}", inspect.getattr_static(cls, name, None))


def assigned_by(constructor: object) -> list[str]:
    if not inspect.isfunction(constructor):
        return []
    return [step.argval for step in dis.get_instructions(constructor) if step.opname == "STORE_ATTR"]


def of_function(path: str, function: Callable[..., object]) -> Iterator[str]:
    yield f"{path} is a {'coroutine' if inspect.iscoroutinefunction(function) else 'function'}"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, p in enumerate(parameters, 1):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield f"{path} takes {p.kind.description} arguments"
            continue
        if p.kind != p.POSITIONAL_ONLY:
            yield f"{path} takes {p.name}"
        if p.kind != p.KEYWORD_ONLY:
            yield f"{path} takes {p.name} as argument {position}"
        if p.default is p.empty:
            yield f"{path} requires {p.name}"


if __name__ == "__main__":
    _, directory, name = sys.argv
    sys.path.insert(0, directory)
    print("\n".join(of_module(name, importlib.import_module(name))))
