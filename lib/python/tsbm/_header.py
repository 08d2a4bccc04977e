"""The ctypes form of each struct, callback and function, read from <tsbm/tsbm.h>."""

import ctypes as c
import re
from pathlib import Path
from typing import Any

from ._files import find
from .values import BLENDED_BYTES, LAYER_BYTES

_TEXT = re.sub(r"(?s)/\*.*?\*/|\bconst ", "", Path(find("header")).read_text(encoding="utf-8"))

# Any other pointer is a void pointer.
TYPES: dict[str, Any] = {
    "void": None, "char*": c.c_char_p, "double": c.c_double, "size_t": c.c_size_t,
    "int32_t": c.c_int32, "uint32_t": c.c_uint32, "int64_t": c.c_int64, "uint64_t": c.c_uint64,
    "tsbm_status": c.c_int32, "char[TSBM_LAYER_BYTES]": c.c_char * LAYER_BYTES,
    "char[TSBM_BLENDED_BYTES]": c.c_char * BLENDED_BYTES,
}


def _type(name: str) -> Any:
    return TYPES.get(name, c.c_void_p) if name.endswith("*") else TYPES[name]


def _declared(text: str) -> dict[str, Any]:
    """The type of each parameter or field, by its name."""
    found = re.findall(r"(\w+\**) (\w+)(\[\w+\])?", text)
    return {name: _type(kind + length) for kind, name, length in found}


for _struct, _fields, _result, _callback, _parameters in re.findall(
        r"typedef (?:struct (\w+) \{([^}]*)|(\S+) \(\*(\w+)\)\(([^)]*))", _TEXT):
    if _struct:
        TYPES[_struct] = type(_struct, (c.Structure,), {"_fields_": [*_declared(_fields).items()]})
        TYPES[_struct + "*"] = c.POINTER(TYPES[_struct])
    else:
        TYPES[_callback] = c.CFUNCTYPE(_type(_result), *_declared(_parameters).values())

# Whether it gives a status, its result's type, and its parameters' types.
FUNCTIONS = {name: (result == "tsbm_status", _type(result), [*_declared(parameters).values()])
             for result, name, parameters in re.findall(r"TSBM_API (\S+) (\w+)\(([^)]*)\);", _TEXT)}
