"""What the generated models stand on."""

from __future__ import annotations

import base64
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar, overload

T = TypeVar("T")
M = TypeVar("M", bound="Model")

JSON = dict[str, Any]
Reader = Callable[[JSON, str], T]


class Model:
    """A typed view of a message's JSON.

    It keeps the fields that it does not know, so sending back what a newer server has sent erases nothing.
    """

    _data: JSON

    def __init__(self, data: Mapping[str, Any] | Model | None = None, /, **fields: Any) -> None:
        self._data = encode(data or {}) | encode(fields)

    @classmethod
    def _view(cls, data: JSON) -> Self:
        """Return a model whose changes go through to the data."""
        model = cls()
        model._data = data
        return model

    def to_dict(self) -> JSON:
        """Return a copy as JSON, with the fields that this release has no attributes for."""
        copy: JSON = encode(self._data)
        return copy

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        super().__setattr__(name, value)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._data == other._data

    def __repr__(self) -> str:
        def shown(name: str) -> str:
            field = getattr(type(self), name, None)
            if not isinstance(field, Field):
                return repr(self._data[name])
            return "..." if field.sensitive else repr(getattr(self, name))

        given = (name for name, value in self._data.items() if value not in ("", []))
        return f"{type(self).__name__}({', '.join(f'{name}={shown(name)}' for name in given)})"


class Field(Generic[T]):
    """An attribute of a model."""

    def __init__(self, read: Reader[T], *, sensitive: bool = False) -> None:
        self._read = read
        self.sensitive = sensitive

    def __set_name__(self, owner: type[Model], name: str) -> None:
        self._name = name

    @overload
    def __get__(self, model: None, owner: type[Model]) -> Self: ...
    @overload
    def __get__(self, model: Model, owner: type[Model]) -> T: ...
    def __get__(self, model: Model | None, owner: type[Model]) -> Self | T:
        return self if model is None else self._read(model._data, self._name)

    def __set__(self, model: Model, value: T) -> None:
        if value is None:
            model._data.pop(self._name, None)
        else:
            model._data[self._name] = encode(value)


def encode(value: Any) -> Any:
    """Return a deep copy as JSON."""
    match value:
        case Model():
            return encode(value._data)
        case Mapping():
            return {key: encode(item) for key, item in value.items()}
        case list() | tuple():
            return [encode(item) for item in value]
        case bytes():
            return base64.b64encode(value).decode()
        case datetime():
            return value.astimezone(UTC).isoformat()
    return value


def scalar(default: Any) -> Reader[Any]:
    return lambda data, name: data.get(name, default)


def container(empty: Callable[[], Any]) -> Reader[Any]:
    """Read the list or dict itself, so that it can be changed in place."""
    return lambda data, name: data.setdefault(name, empty())


def time(data: JSON, name: str) -> datetime | None:
    return datetime.fromisoformat(data[name]) if data.get(name) else None


def times(data: JSON, name: str) -> Mapping[str, datetime]:
    return MappingProxyType({key: datetime.fromisoformat(text) for key, text in data.get(name, {}).items()})


def binaries(data: JSON, name: str) -> Mapping[str, bytes]:
    return MappingProxyType({key: base64.b64decode(text) for key, text in data.get(name, {}).items()})


# These take a function, as the class may be defined further down.


def message(cls: Callable[[], type[M]]) -> Reader[M | None]:
    return lambda data, name: None if data.get(name) is None else cls()._view(data[name])


def present(cls: Callable[[], type[M]]) -> Reader[M]:
    return lambda data, name: cls()._view(data.setdefault(name, {}))


def sequence(cls: Callable[[], type[M]]) -> Reader[Sequence[M]]:
    return lambda data, name: tuple(map(cls()._view, data.get(name, ())))


def mapping(cls: Callable[[], type[M]]) -> Reader[Mapping[str, M]]:
    return lambda data, name: MappingProxyType({key: cls()._view(item) for key, item in data.get(name, {}).items()})
