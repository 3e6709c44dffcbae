"""Protobuf messages with the interface of generated Python classes, for proto2 without maps or oneofs.

A class declares its fields with `optional` and `repeated`. The value of a field that is set lies in the
message's `__dict__` and the default in its class, so reading one costs no more than any attribute.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableSequence
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar

from . import _wire
from ._kinds import Kind
from ._wire import DecodeError

_Item = TypeVar("_Item")
_Message = TypeVar("_Message", bound="Message")


class Nested(Kind):
    """The kind of a field that holds a message."""

    wire_type = _wire.SIZED

    def __init__(self, message_class: type[Message]) -> None:
        self.message_class = message_class

    def check(self, value: Any) -> Message:
        if isinstance(value, dict):
            return self.message_class(**value)
        if not isinstance(value, self.message_class):
            raise TypeError(f"expected a {self.message_class.__name__}, not {type(value).__name__}")
        return self.read(value.SerializeToString())

    def read(self, raw: bytes) -> Message:
        message = object.__new__(self.message_class)
        message._merge(raw)
        return message

    def write(self, value: Message) -> bytes:
        return _wire.sized(value.SerializeToString())


class Field:
    def __init__(self, number: int, kind: Kind | type[Message], default: Any, is_repeated: bool) -> None:
        self.number, self.is_repeated = number, is_repeated
        self.kind = kind if isinstance(kind, Kind) else Nested(kind)
        self.is_scalar = not is_repeated and not isinstance(self.kind, Nested)
        self.default_value = self.kind.default if default is None else self.kind.check(default)
        self.tag = number << 3 | self.kind.wire_type
        self.tag_bytes = _wire.varint(self.tag)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, message: Message | None, owner: type) -> Any:
        """Makes a list or an inner message when it is first asked for."""
        if message is None:
            return self
        value: Repeated[Any] | Message
        if self.is_repeated:
            value = Repeated(message, self.kind)
        else:
            value = self.kind.read(b"")
            vars(value)["_absent_from"] = message
        vars(message)[self.name] = value
        return value

    def is_set(self, message: Message) -> bool:
        value = vars(message).get(self.name)
        if value is None or self.is_scalar:
            return value is not None
        return len(value) > 0 if self.is_repeated else value._absent_from is None


def optional(number: int, kind: Kind | type[Message], default: Any = None) -> Any:
    return Field(number, kind, default, is_repeated=False)


def repeated(number: int, kind: Kind | type[Message]) -> Any:
    return Field(number, kind, None, is_repeated=True)


class Repeated(MutableSequence[_Item]):
    """A list that checks what is put in, and copies it if it is a message."""

    def __init__(self, owner: Message, kind: Kind) -> None:
        self._owner, self._kind = owner, kind
        self._items: list[_Item] = []

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[_Item]:
        return iter(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(self._kind, Nested):
            raise TypeError("a message in a list cannot be assigned; use its CopyFrom")
        check = self._kind.check
        self._items[index] = [check(item) for item in value] if isinstance(index, slice) else check(value)
        self._owner.SetInParent()

    def __delitem__(self, index: Any) -> None:
        del self._items[index]

    def __eq__(self, other: object) -> bool:
        return self._items == (other._items if isinstance(other, Repeated) else other)

    def __repr__(self) -> str:
        return repr(self._items)

    def __deepcopy__(self, memo: object) -> Repeated[_Item]:
        copy: Repeated[_Item] = Repeated(type(self._owner)(), self._kind)
        copy.extend(self)
        return copy

    def add(self, **fields: Any) -> _Item:
        """Appends a new message and returns it."""
        if not isinstance(self._kind, Nested):
            raise AttributeError("only a list of messages has add(); use append()")
        self._items.append(self._kind.message_class(**fields))  # type: ignore[arg-type]
        self._owner.SetInParent()
        return self._items[-1]

    def append(self, value: Any) -> None:
        self._items.append(self._kind.check(value))
        self._owner.SetInParent()

    def insert(self, index: int, value: Any) -> None:
        self._items.insert(index, self._kind.check(value))
        self._owner.SetInParent()

    def extend(self, values: Iterable[Any]) -> None:
        self._items += [self._kind.check(value) for value in values]
        self._owner.SetInParent()

    MergeFrom = extend

    def remove(self, value: _Item) -> None:
        self._items.remove(value)

    def clear(self) -> None:
        self._items.clear()

    def reverse(self) -> None:
        self._items.reverse()

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        self._items.sort(key=key, reverse=reverse)


class Message:
    DESCRIPTOR: ClassVar[SimpleNamespace]
    _by_name: ClassVar[dict[str, Field]]
    _by_tag: ClassVar[dict[int, Field]]  # in the order of their numbers, which is that of a file

    _unknown = b""  # fields that the class does not declare, as they were read
    _absent_from: Message | None = None  # the outer message, until this one is first changed

    def __init_subclass__(cls) -> None:
        fields = [value for value in vars(cls).values() if isinstance(value, Field)]
        cls._by_name = {field.name: field for field in fields}
        cls._by_tag = {field.tag: field for field in sorted(fields, key=lambda field: field.number)}
        cls.DESCRIPTOR = SimpleNamespace(
            name=cls.__name__,
            full_name=f"sentencepiece.{cls.__qualname__}",
            fields=fields,
            fields_by_name=cls._by_name,
            fields_by_number={field.number: field for field in fields},
        )
        for field in fields:
            setattr(cls, f"{field.name.upper()}_FIELD_NUMBER", field.number)
            if field.is_scalar:
                setattr(cls, field.name, field.default_value)

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            field = self._field(name)
            if value is None:
                continue
            if field.is_repeated:
                getattr(self, name).extend(value)
            else:
                vars(self)[name] = field.kind.check(value)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._by_name.get(name)
        if field is None:
            raise AttributeError(f'Protocol message {type(self).__name__} has no "{name}" field.')
        if not field.is_scalar:
            advice = "extend" if field.is_repeated else "CopyFrom"
            raise AttributeError(f'Assignment not allowed to the field "{name}"; use its {advice}.')
        vars(self)[name] = field.kind.check(value)
        self.SetInParent()

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f'Cannot delete the field "{name}"; use ClearField.')

    def __contains__(self, name: str) -> bool:
        return self.HasField(name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.SerializeToString() == other.SerializeToString()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).FromString, (self.SerializeToString(),)

    def __repr__(self) -> str:
        return "".join(f"{line}\n" for line in self._lines())

    def HasField(self, field_name: str) -> bool:
        field = self._field(field_name)
        if field.is_repeated:
            raise ValueError(f'The field "{field_name}" is a list, which has no presence; test its length.')
        return field.is_set(self)

    def ListFields(self) -> list[tuple[Field, Any]]:
        return [(field, vars(self)[field.name]) for field in self._by_tag.values() if field.is_set(self)]

    def ClearField(self, field_name: str) -> None:
        self._drop(self._field(field_name))
        self.SetInParent()

    def Clear(self) -> None:
        for field in self._by_name.values():
            self._drop(field)
        vars(self).pop("_unknown", None)
        self.SetInParent()

    def DiscardUnknownFields(self) -> None:
        vars(self).pop("_unknown", None)
        for field, value in self.ListFields():
            if isinstance(field.kind, Nested):
                for inner in value if field.is_repeated else [value]:
                    inner.DiscardUnknownFields()

    def SetInParent(self) -> None:
        """Makes an inner message present, as any change to it does."""
        if self._absent_from is not None:
            vars(self).pop("_absent_from").SetInParent()

    def IsInitialized(self) -> bool:
        return True  # no field is required

    def MergeFrom(self, other_msg: Message) -> None:
        self.MergeFromString(self._bytes_of(other_msg))

    def CopyFrom(self, other_msg: Message) -> None:
        if other_msg is not self:
            self.ParseFromString(self._bytes_of(other_msg))

    @classmethod
    def FromString(cls: type[_Message], serialized: bytes) -> _Message:
        message = cls()
        message.MergeFromString(serialized)
        return message

    def ParseFromString(self, serialized: bytes) -> int:
        self.Clear()
        return self.MergeFromString(serialized)

    def MergeFromString(self, serialized: bytes) -> int:
        data = bytes(memoryview(serialized))
        self.SetInParent()
        try:
            self._merge(data)
        except DecodeError as cause:
            raise DecodeError(
                f"Error parsing message with type '{self.DESCRIPTOR.full_name}': {cause}"
            ) from None
        return len(data)

    def SerializeToString(self, *, deterministic: bool | None = None) -> bytes:
        values = vars(self)
        parts = []
        for field in self._by_tag.values():
            value = values.get(field.name)
            if value is None:
                continue
            if field.is_repeated:
                parts += [field.tag_bytes + field.kind.write(item) for item in value]
            elif field.is_scalar or field.is_set(self):
                parts.append(field.tag_bytes + field.kind.write(value))
        return b"".join(parts) + self._unknown

    SerializePartialToString = SerializeToString

    def ByteSize(self) -> int:
        return len(self.SerializeToString())

    def _field(self, name: str) -> Field:
        if name not in self._by_name:
            raise ValueError(f'Protocol message {type(self).__name__} has no "{name}" field.')
        return self._by_name[name]

    def _bytes_of(self, other: object) -> bytes:
        if not isinstance(other, type(self)):
            raise TypeError(f"expected a {type(self).__name__}, not {type(other).__name__}")
        return other.SerializeToString()

    def _drop(self, field: Field) -> None:
        if field.is_set(self):
            del vars(self)[field.name]

    def _merge(self, data: bytes) -> None:
        values, fields = vars(self), self._by_tag
        unknown = []
        at, size = 0, len(data)
        while at < size:
            begin = at
            tag, raw, at = _wire.read_field(data, at)
            field = fields.get(tag)
            if field is None:
                unknown.append(data[begin:at])
            elif field.is_scalar:
                value = field.kind.read(raw)
                if value is None:
                    unknown.append(data[begin:at])
                else:
                    values[field.name] = value
            elif field.is_repeated:
                getattr(self, field.name)._items.append(field.kind.read(raw))
            else:
                inner = getattr(self, field.name)
                inner.SetInParent()
                inner._merge(raw)
        if unknown:
            values["_unknown"] = self._unknown + b"".join(unknown)

    def _lines(self) -> Iterator[str]:
        for field, value in self.ListFields():
            for item in value if field.is_repeated else [value]:
                if isinstance(item, Message):
                    yield f"{field.name} {{"
                    yield from (f"  {line}" for line in item._lines())
                    yield "}"
                else:
                    yield f"{field.name}: {field.kind.show(item)}"
