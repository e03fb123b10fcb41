"""The format that `torch.save` wrote before PyTorch 1.6, which `torch.load` cannot read safely.

A file is five pickles: a magic number, a version, facts about the machine, the content, and the
keys of its storages. Each storage follows, as its count of elements and then their bytes.
"""

import io
import pickle
import pickletools
import struct
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

_MAGIC, _VERSION = 0x1950A86A20F9469CFC6C, 1001
_DTYPES = {
    "Double": torch.float64,
    "Float": torch.float32,
    "Half": torch.float16,
    "BFloat16": torch.bfloat16,
    "Long": torch.int64,
    "Int": torch.int32,
    "Short": torch.int16,
    "Char": torch.int8,
    "Byte": torch.uint8,
    "Bool": torch.bool,
}
# All that a pickle may name, and what stands in for it. Nothing is imported or called.
_NAMES: dict[str, str | torch.dtype] = {
    "collections.OrderedDict": "dict",
    "torch._utils._rebuild_tensor": "tensor",  # up to PyTorch 0.3
    "torch._utils._rebuild_tensor_v2": "tensor",
    "torch._utils._rebuild_parameter": "parameter",
    "torch.nn.parameter.Parameter": "parameter",  # up to PyTorch 0.4
} | {
    f"{module}.{kind}{noun}": meaning
    for module in ("torch", "torch.cuda")
    for kind, dtype in _DTYPES.items()
    for noun, meaning in (("Storage", dtype), ("Tensor", "tensor"))
}
_LITERALS = (pickletools.pyint, pickletools.pyunicode, pickletools.pybytes_or_str)
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
# How many values an opcode takes from the stack, unless it takes all since the last MARK
_OPERANDS = (
    dict.fromkeys(("TUPLE1", "APPEND", "BUILD"), 1)
    | dict.fromkeys(("TUPLE2", "SETITEM", "STACK_GLOBAL", "REDUCE", "NEWOBJ"), 2)
    | {"TUPLE3": 3}
)


@dataclass
class _Pending:
    """A tensor whose bytes come later in the file."""

    kind: str
    arguments: tuple[Any, ...]  # (storage, offset, shape, strides, ...) or (tensor, ...)


def read_legacy(content: bytes) -> dict[str, Tensor]:
    """Raises `UnpicklingError` if it holds more than named tensors, and others if it is damaged."""
    file = io.BytesIO(content)
    dtypes: dict[str, torch.dtype] = {}
    if (_unpickle(file, dtypes), _unpickle(file, dtypes)) != (_MAGIC, _VERSION):
        raise pickle.UnpicklingError("Another kind of pickle")
    _, named, keys = (_unpickle(file, dtypes) for _ in range(3))
    if not isinstance(named, dict) or not all(isinstance(v, _Pending) for v in named.values()):
        raise pickle.UnpicklingError("Not a state dict")
    storages = {key: _storage(file, dtypes[_text(key)]) for key in keys}
    return {name: _tensor(pending, storages) for name, pending in named.items()}


def _storage(file: io.BytesIO, dtype: torch.dtype) -> Tensor:
    (count,) = struct.unpack("<Q", file.read(8))
    data = bytearray(file.read(count * dtype.itemsize))  # no more than the file has
    if len(data) != count * dtype.itemsize:
        raise EOFError("A storage is cut short")
    return torch.frombuffer(data, dtype=dtype) if count else torch.empty(0, dtype=dtype)


def _tensor(pending: _Pending, storages: dict[str, Tensor]) -> Tensor:
    if pending.kind == "parameter":
        pending = pending.arguments[0]
    (_, _, key, _device, count, view), offset, shape, strides = pending.arguments[:4]
    storage = storages[_text(key)]
    if count != len(storage):
        raise ValueError("A storage has another size than it was given")
    if view is not None:  # (key, offset, count): a storage could be a part of another
        storage = storage.narrow(0, view[1], view[2])
    if not all(type(each) is int and each >= 0 for each in (offset, *shape, *strides)):
        raise ValueError("Not a size")
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if 0 not in shape and last >= len(storage):
        raise ValueError("A tensor reaches past its storage")
    return storage[offset:].as_strided(shape, strides)


def _unpickle(file: io.BytesIO, dtypes: dict[str, torch.dtype]) -> Any:
    """The next pickle, as plain data. `dtypes` gains the type of each storage that it mentions.

    `pickle.Unpickler` is no use even with few names: it allocates any length that a file states.
    """
    stack: list[Any] = []
    outer: list[list[Any]] = []  # the stacks that each MARK set aside
    memo: dict[Any, Any] = {}
    for code, argument, _ in pickletools.genops(file):
        if pickletools.markobject in code.stack_before:
            items, stack = stack, outer.pop()
        else:
            items = [stack.pop() for _ in range(_OPERANDS.get(code.name, 0))][::-1]
        match code.name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                outer.append(stack)
                stack = []
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "EMPTY_DICT" | "EMPTY_LIST":
                stack.append({} if code.name == "EMPTY_DICT" else [])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(items))
            case "APPEND" | "APPENDS":
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                stack[-1].update(zip(map(_text, items[::2]), items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                name = argument.replace(" ", ".") if argument else ".".join(items)
                if name not in _NAMES:
                    raise pickle.UnpicklingError(f"It names {name}")
                stack.append(_NAMES[name])
            case "REDUCE" | "NEWOBJ":
                stack.append(_made(*items))
            case "BUILD":  # the oldest tensors get their arguments so; a dict, its `_metadata`
                if isinstance(stack[-1], _Pending):
                    stack[-1].arguments = items[0]
            case "BINPERSID":  # stays as ("storage", dtype, key, device, count, view)
                _, dtype, key, *_ = stack[-1]
                if not isinstance(dtype, torch.dtype):
                    raise pickle.UnpicklingError("Not a storage")
                if dtypes.setdefault(_text(key), dtype) != dtype:
                    raise ValueError("A storage of two types")
            case name if name in _CONSTANTS:
                stack.append(_CONSTANTS[name])
            case _ if code.arg and code.stack_after and code.stack_after[0] in _LITERALS:
                stack.append(argument)
            case name:
                raise pickle.UnpicklingError(f"It uses {name}")
    (value,) = stack
    return value


def _made(kind: object, arguments: tuple[Any, ...]) -> dict[str, Any] | _Pending:
    if kind in ("tensor", "parameter"):
        return _Pending(str(kind), arguments)
    if kind != "dict":
        raise pickle.UnpicklingError("Neither a tensor nor a dict")
    made: dict[str, Any] = {}
    for pairs in arguments[:1]:  # Python 2 gives the items here
        while pairs:  # used up, so that a file cannot have one list copied again and again
            key, value = pairs.pop()
            made[_text(key)] = value
    return dict(reversed(made.items()))


def _text(key: object) -> str:
    """Hashing anything else, such as tuples within tuples, could take any time."""
    if not isinstance(key, str):
        raise pickle.UnpicklingError("A key that is not text")
    return key
