"""OpenCV 4's CascadeClassifier. Its names are OpenCV's."""

import ctypes
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._detector import Faces, find_faces
from ._handle import Handle, options_of
from ._images import Image, pixels_of
from ._native import AnyPath, Backend, library

# cv2 gives () in place of an empty array.
Integers: TypeAlias = NDArray[np.int32] | tuple[()]
Reals: TypeAlias = NDArray[np.float64] | tuple[()]
Size: TypeAlias = Sequence[int] | None


class UMat(Protocol):
    def get(self) -> Any: ...


def _sides(name: str, size: Size) -> tuple[int, int]:
    try:
        width, height = (0, 0) if size is None else size
        return _native.int32(width), _native.int32(height)
    except (TypeError, ValueError):
        raise TypeError(f"{name} is two whole numbers, (width, height), not {size!r}") from None


def _model_in(filename: AnyPath) -> AnyPath:
    """The stock model's name for a file of cv2.data.haarcascades, which OpenCV 5 leaves empty."""
    file = Path(filename)
    is_gone = file.parts[-3:-1] == ("cv2", "data") and not file.exists()
    return file.name if is_gone else filename


class CascadeClassifier:
    """Takes the place of cv2.CascadeClassifier, and gives its boxes, sorted by x and then y.

    `filename` may also be a stock model's name. `flags` has no effect, as in cv2.
    """

    def __init__(
        self,
        filename: AnyPath | None = None,
        *,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._backend = backend
        self._numbers = {"device": device, "threads": threads}
        self._handle: Handle | None = None
        if filename is not None:
            self.load(filename)

    def load(self, filename: AnyPath) -> bool:
        """Returns False if there is no such file. Raises OSError if it holds no cascade."""
        model = _model_in(filename)
        options = options_of(model, self._backend, **self._numbers)
        try:
            handle = Handle("detector", options)
        except OSError as error:
            self._handle = None
            if Path(filename).is_file():
                raise
            logging.getLogger("facetrackd").warning("%s", error)
            return False
        self._handle = handle if handle.stages else None
        if not handle.stages:
            raise OSError(f"{handle.model} is a network, not a cascade; Detector takes it")
        return True

    def empty(self) -> bool:
        return self._handle is None

    def getOriginalWindowSize(self) -> tuple[int, int]:
        return self._opened().window

    def detectMultiScale(
        self,
        image: Image | UMat | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> Integers:
        """Returns the boxes."""
        faces = _scan(self._opened(), image, scaleFactor, minNeighbors, flags, minSize, maxSize)
        return faces.boxes if faces else ()

    def detectMultiScale2(
        self,
        image: Image | UMat | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Size = None,
        maxSize: Size = None,
    ) -> tuple[Integers, Integers]:
        """Returns the boxes, and the number of hits in each."""
        faces = _scan(self._opened(), image, scaleFactor, minNeighbors, flags, minSize, maxSize)
        if not faces:
            return (), ()
        return faces.boxes, faces.scores.astype(np.int32)

    def detectMultiScale3(
        self,
        image: Image | UMat | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Size = None,
        maxSize: Size = None,
        outputRejectLevels: bool | None = False,
    ) -> tuple[Integers, Integers, Reals]:
        """Returns the boxes and, with `outputRejectLevels`, their reject levels and weights."""
        handle = self._opened()
        weighs = bool(outputRejectLevels)
        faces = _scan(handle, image, scaleFactor, minNeighbors, flags, minSize, maxSize, weighs)
        if not faces:
            return (), (), ()
        if not weighs:
            return faces.boxes, (), ()
        return faces.boxes, np.full(len(faces), handle.stages, np.int32), faces.scores

    def _opened(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ValueError("the classifier is empty: no cascade has been loaded")
        if (own := handle.in_this_process()) is not handle:
            self._handle = own
        return own


def _scan(
    handle: Handle,
    image: Any,
    scale_factor: float | None,
    min_neighbors: int | None,
    flags: int | None,
    min_size: Size,
    max_size: Size,
    weighs: bool = False,
) -> Faces | None:
    # A size in its place would otherwise be dropped without a word.
    if not isinstance(flags, int | np.integer | None):
        raise TypeError(f"flags is a whole number, not {flags!r}; minSize comes after it")
    scan = _native.Multiscale(
        ctypes.sizeof(_native.Multiscale),
        1.1 if scale_factor is None else scale_factor,
        3 if min_neighbors is None else _native.int32(min_neighbors),
        _sides("minSize", min_size),
        _sides("maxSize", max_size),
        weighs,
    )
    # cv2 finds nothing in these, and programs count on it for empty crops and failed reads.
    if image is None:
        return None
    pixels = pixels_of(image.get() if type(image).__name__ == "UMat" else image)
    if 0 in pixels.shape or len(pixels.shape) == 1:
        return None
    return find_faces(library.facetrackd_detect_multiscale, handle, pixels.as_image(), scan)[0]
