"""Finds faces in images."""

import ctypes
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._handle import Handle, options_of
from ._images import Image, batch_of, pixels_of
from ._native import AnyPath, Backend, library


@dataclass(frozen=True, eq=False)
class Faces:
    """One image's faces, from left to right."""

    boxes: NDArray[np.int32]
    """N x 4: x, y, width and height."""
    scores: NDArray[np.float64]
    """A network's are from 0 to 1. A cascade's are numbers of hits."""
    landmarks: NDArray[np.float32] | None
    """N x 5 x 2: the eyes, the nose and the mouth's corners. None for a cascade."""

    def __len__(self) -> int:
        return len(self.boxes)


def _copy_of(address: int | None, kind: Any, *shape: int) -> NDArray[Any]:
    array = np.empty(shape, kind)
    if address:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def find_faces(function: Any, handle: Handle, *arguments: Any) -> tuple[Faces, NDArray[np.int32]]:
    """The faces of all images, and the index of each one's image."""
    result = ctypes.POINTER(_native.Faces)()
    try:
        function(handle, *arguments, result)
        found = result.contents
        faces = Faces(
            _copy_of(found.boxes, np.int32, found.count, 4),
            _copy_of(found.scores, np.float64, found.count),
            None if handle.stages else _copy_of(found.landmarks, np.float32, found.count, 5, 2),
        )
        return faces, _copy_of(found.images, np.int32, found.count)
    finally:
        library.facetrackd_faces_free(result)


class Detector:
    """Finds faces as `facetrackd detect` does, with its defaults for the options that are None.

    An image is a grey or BGR array of uint8, or a DLPack tensor, which may be on the GPU.
    Threads that share a detector scan at the same time.
    """

    def __init__(
        self,
        model: AnyPath | None = None,
        *,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        min_score: float | None = None,
        scale_factor: float | None = None,
        min_neighbors: int | None = None,
        min_contrast: float | None = None,
    ) -> None:
        options = options_of(
            model,
            backend,
            device=device,
            threads=threads,
            min_size=min_size,
            max_size=max_size,
            min_score=min_score,
            scale_factor=scale_factor,
            min_neighbors=min_neighbors,
            min_contrast=min_contrast,
        )
        self._handle = Handle("detector", options)

    @property
    def model(self) -> Path:
        """The model's file."""
        return self._handle.model

    @property
    def backend(self) -> str:
        """Such as "cuda (NVIDIA T4)"."""
        return self._opened().backend

    def detect(self, image: Image) -> Faces:
        pixels = pixels_of(image)
        return find_faces(library.facetrackd_detect, self._opened(), pixels.as_image(), 1)[0]

    def detect_batch(self, images: Iterable[Image] | Image) -> list[Faces]:
        """Scans several at a time: images of any sizes, or those along an array's first axis."""
        _pixels, batch = batch_of(images)
        found, owners = find_faces(library.facetrackd_detect, self._opened(), batch, len(batch))
        edges = np.searchsorted(owners, np.arange(len(batch) + 1)).tolist()
        return [
            Faces(
                found.boxes[start:end],
                found.scores[start:end],
                None if found.landmarks is None else found.landmarks[start:end],
            )
            for start, end in itertools.pairwise(edges)
        ]

    def _opened(self) -> Handle:
        self._handle = self._handle.in_this_process()
        return self._handle
