"""facetrackd.h in ctypes, which lets go of the GIL during every call."""

import ctypes
import operator
import os
from ctypes import (
    POINTER,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
)
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias

DEFAULT = -1
MAX_BATCH = 65536

AnyPath: TypeAlias = str | os.PathLike[str]
Backend: TypeAlias = Literal["auto", "cuda", "opencl", "cpu", "reference"]


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("model", c_char_p),
        ("backend", c_char_p),
        ("device", c_int32),
        ("threads", c_int32),
        ("min_size", c_int32),
        ("max_size", c_int32),
        ("min_neighbors", c_int32),
        ("skip_unchanged", c_int32),
        ("scale_factor", c_double),
        ("min_contrast", c_double),
        ("min_score", c_double),
        ("rate", c_double),
        ("lost_timeout", c_double),
        ("static_after", c_double),
    )


class Info(ctypes.Structure):
    _fields_ = (
        ("model", c_char_p),
        ("backend", c_char_p),
        ("window_width", c_int32),
        ("window_height", c_int32),
        ("stages", c_int32),
    )


class Image(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("pixels", c_void_p),
        ("width", c_int64),
        ("height", c_int64),
        ("channels", c_int32),
        ("is_cuda", c_int32),
        ("row_stride", c_int64),
        ("pixel_stride", c_int64),
        ("channel_stride", c_int64),
        ("cuda_stream", c_void_p),
    )


class Faces(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        ("images", c_void_p),
        ("boxes", c_void_p),
        ("scores", c_void_p),
        ("landmarks", c_void_p),
    )


class Multiscale(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("scale_factor", c_double),
        ("min_neighbors", c_int32),
        ("min_size", c_int32 * 2),
        ("max_size", c_int32 * 2),
        ("level_weights", c_int32),
    )


class Track(ctypes.Structure):
    _fields_ = (("id", c_int32), ("box", c_int32 * 4), ("is_static", c_int32))


class Event(ctypes.Structure):
    _fields_ = (
        ("type", c_char_p),
        ("track", POINTER(Track)),
        ("zone", c_char_p),
        ("line", c_char_p),
        ("direction", c_char_p),
        ("reason", c_char_p),
        ("seconds", c_double),
    )


class Total(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("inward", c_int64), ("outward", c_int64))


class Update(ctypes.Structure):
    _fields_ = (
        ("track_count", c_size_t),
        ("tracks", POINTER(POINTER(Track))),
        ("event_count", c_size_t),
        ("events", POINTER(POINTER(Event))),
        ("zone_count", c_size_t),
        ("zones", POINTER(POINTER(Total))),
        ("line_count", c_size_t),
        ("lines", POINTER(POINTER(Total))),
    )


library = ctypes.CDLL(str(Path(__file__).with_name("libfacetrackd.so")))


def _raise_for(status: Any, *_: object) -> Any:
    if status != 0:
        kind = {1: ValueError, 2: OSError, 4: MemoryError}.get(status, RuntimeError)
        raise kind(library.facetrackd_error().decode(errors="replace"))


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, f"facetrackd_{name}")
    function.restype = result
    function.argtypes = arguments
    if result is _STATUS:
        function.errcheck = _raise_for


_STATUS = c_int
_NEW_FACES = POINTER(POINTER(Faces))
_NEW_UPDATE = POINTER(POINTER(Update))

_declare("error", c_char_p)
_declare("version", c_char_p)
_declare("pull_model", _STATUS, c_char_p, c_char_p, POINTER(c_char_p))
for _kind in ("detector", "tracker"):
    _declare(f"{_kind}_open", _STATUS, POINTER(Options), POINTER(c_void_p))
    _declare(f"{_kind}_close", None, c_void_p)
    _declare(f"{_kind}_info", POINTER(Info), c_void_p)
_declare("detect", _STATUS, c_void_p, POINTER(Image), c_size_t, _NEW_FACES)
_declare("detect_multiscale", _STATUS, c_void_p, POINTER(Image), POINTER(Multiscale), _NEW_FACES)
_declare("faces_free", None, POINTER(Faces))
_declare("tracker_add_zone", _STATUS, c_void_p, c_char_p, c_void_p, c_size_t, c_double)
_declare("tracker_add_line", _STATUS, c_void_p, c_char_p, c_void_p)
_declare("tracker_update", _STATUS, c_void_p, POINTER(Image), c_double, _NEW_UPDATE)
_declare("tracker_finish", _STATUS, c_void_p, _NEW_UPDATE)
_declare("update_free", None, POINTER(Update))


def int32(number: SupportsIndex) -> int:
    """The nearest that fits, where ctypes would drop the high bits."""
    return max(-(2**31), min(operator.index(number), 2**31 - 1))


def text(value: AnyPath) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{value!r} holds a NUL character")
    return encoded
