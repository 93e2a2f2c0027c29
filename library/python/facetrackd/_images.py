"""Describes arrays and tensors to the library, without copying them."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native

# From the DLPack specification.
_HOST_DEVICES = {1, 3}  # ordinary and pinned memory
_CUDA_DEVICES = {2, 13}  # a GPU's own and managed memory
_UINT8 = (1, 8, 1)
_LEGACY_DEFAULT_STREAM = 1  # also CUDA's handle for it


class DLPackTensor(Protocol):
    def __dlpack_device__(self) -> Any: ...


Image: TypeAlias = NDArray[Any] | DLPackTensor


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("type_code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_tensor_in = ctypes.PYFUNCTYPE(POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Pixels(NamedTuple):
    """Bytes in any number of dimensions. They stay valid while this lives."""

    owner: object
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_cuda: bool = False

    def as_image(self) -> _native.Image:
        if len(self.shape) not in (2, 3):
            raise ValueError(
                "an image's shape is (height, width) or (height, width, channels), "
                f"not {self.shape}"
            )
        height, width, channels = (*self.shape, 1)[:3]
        return _native.Image(
            ctypes.sizeof(_native.Image),
            self.address,
            width,
            height,
            _native.int32(channels),
            self.is_cuda,
            *(*self.strides, 0)[:3],
            _LEGACY_DEFAULT_STREAM,
        )


def pixels_of(array: Any) -> Pixels:
    if not isinstance(array, np.ndarray) and hasattr(array, "__dlpack__"):
        return _pixels_of_tensor(array)
    view = np.asarray(array)
    if view.dtype != np.uint8:
        kind = view.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise TypeError(f"an image is an array of uint8, not {kind}")
    return Pixels(view, view.ctypes.data, view.shape, view.strides)


def _pixels_of_tensor(array: Any) -> Pixels:
    device = int(array.__dlpack_device__()[0])
    is_cuda = device in _CUDA_DEVICES
    if not is_cuda and device not in _HOST_DEVICES:
        raise ValueError(f"an image is in the host's or in CUDA's memory, not on device {device}")
    # The producer has that stream wait for its own work, and the library waits for that stream.
    capsule = array.__dlpack__(stream=_LEGACY_DEFAULT_STREAM) if is_cuda else array.__dlpack__()
    # The capsule is left unconsumed, so it frees the tensor when it goes.
    tensor = _tensor_in(capsule, b"dltensor").contents
    if (tensor.type_code, tensor.bits, tensor.lanes) != _UINT8:
        raise TypeError(f"an image is an array of uint8, not {getattr(array, 'dtype', 'this')}")
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides:
        strides = tuple(tensor.strides[: tensor.ndim])
    else:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(tensor.ndim))
    return Pixels(capsule, (tensor.data or 0) + tensor.byte_offset, shape, strides, is_cuda)


def batch_of(images: Any) -> tuple[object, "ctypes.Array[_native.Image]"]:
    """What keeps the pixels valid, and their descriptions."""
    if hasattr(images, "__dlpack__"):
        whole = pixels_of(images)
        if len(whole.shape) not in (3, 4):
            raise ValueError(
                "a batch's shape is (images, height, width) or (images, height, width, channels), "
                f"not {whole.shape}"
            )
        if len(whole.shape) == 3 and whole.shape[2] in (1, 3, 4):
            raise ValueError(
                f"the shape {whole.shape} is one image's, not a batch's; pass it to detect()"
            )
        _check_count(whole.shape[0])
        image = whole._replace(shape=whole.shape[1:], strides=whole.strides[1:]).as_image()
        batch = (_native.Image * whole.shape[0])()
        for index in range(whole.shape[0]):
            image.pixels = whole.address + index * whole.strides[0]
            batch[index] = image
        return whole, batch
    parts = []
    for each in images:
        parts.append(pixels_of(each))
        _check_count(len(parts))
    return parts, (_native.Image * len(parts))(*(part.as_image() for part in parts))


def _check_count(count: int) -> None:
    if count > _native.MAX_BATCH:
        raise ValueError(f"a batch is past the limit of {_native.MAX_BATCH} images")
