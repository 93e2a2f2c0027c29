"""Follows and counts the faces of one camera."""

import ctypes
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._handle import Handle, options_of
from ._images import Image, pixels_of
from ._native import AnyPath, Backend, library


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Track:
    id: int
    box: Box
    is_static: bool
    """It never changes, like a poster, and so is not counted."""


@dataclass(frozen=True)
class Event:
    """As the daemon's event of that type. A field that does not apply is None."""

    type: str
    """track_started, track_static, track_ended, zone_entered, zone_left or line_crossed."""
    track: Track
    zone: str | None
    line: str | None
    direction: str | None
    reason: str | None
    duration: float | None
    dwell: float | None


@dataclass(frozen=True)
class Zone:
    """A zone that a face enters only once it has been inside for `min_dwell` seconds."""

    points: ArrayLike
    min_dwell: float = 0


@dataclass(frozen=True)
class ZoneCount:
    entered: int
    left: int

    @property
    def inside(self) -> int:
        return self.entered - self.left


@dataclass(frozen=True)
class LineCount:
    crossed_in: int
    crossed_out: int


class Tracks(list[Track]):
    """The tracks in sight, by id, with what the frame changed and the totals so far."""

    events: list[Event]
    zones: dict[str, ZoneCount]
    lines: dict[str, LineCount]


class Tracker:
    """Tracks as `facetrackd track` does, with its defaults for the options that are None.

    `zones` and `lines` map names to points (x, y), each from 0 to 1 across the picture.
    Threads that share a tracker take turns.
    """

    def __init__(
        self,
        model: AnyPath | None = None,
        *,
        zones: Mapping[str, ArrayLike | Zone] | None = None,
        lines: Mapping[str, ArrayLike] | None = None,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        min_score: float | None = None,
        scale_factor: float | None = None,
        min_neighbors: int | None = None,
        min_contrast: float | None = None,
        rate: float | None = None,
        skip_unchanged: bool | None = None,
        lost_timeout: float | None = None,
        static_after: float | None = None,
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
            rate=rate,
            skip_unchanged=skip_unchanged,
            lost_timeout=lost_timeout,
            static_after=static_after,
        )
        self._handle = Handle("tracker", options)
        for name, shape in _by_name("zones", zones):
            zone = shape if isinstance(shape, Zone) else Zone(shape)
            points = _points_of(name, zone.points)
            library.facetrackd_tracker_add_zone(
                self._handle,
                _native.text(name),
                points.ctypes.data,
                len(points),
                ctypes.c_double(zone.min_dwell),
            )
        for name, ends in _by_name("lines", lines):
            points = _points_of(name, ends)
            if len(points) != 2:
                raise ValueError(f"the line {name} has {len(points)} points, but must have 2")
            library.facetrackd_tracker_add_line(
                self._handle, _native.text(name), points.ctypes.data
            )

    def __reduce__(self) -> NoReturn:
        # A shallow copy would share this one's tracks and clock.
        raise TypeError("a tracker cannot be copied or pickled; make one for each camera")

    @property
    def model(self) -> Path:
        """The model's file."""
        return self._handle.model

    @property
    def backend(self) -> str:
        """Such as "cuda (NVIDIA T4)"."""
        return self._handle.backend

    def update(self, image: Image, time: float) -> Tracks:
        """Takes the next image. `time` is in seconds, and must increase."""
        pixels = pixels_of(image)
        function = library.facetrackd_tracker_update
        return self._tracks_from(function, pixels.as_image(), ctypes.c_double(time))

    def finish(self) -> Tracks:
        """Ends every track. A new stream may follow, from any time; ids and totals count on."""
        return self._tracks_from(library.facetrackd_tracker_finish)

    def _tracks_from(self, function: Any, *arguments: Any) -> Tracks:
        result = ctypes.POINTER(_native.Update)()
        try:
            function(self._handle, *arguments, result)
            update = result.contents
            tracks = Tracks(_track_of(each[0]) for each in update.tracks[: update.track_count])
            tracks.events = [_event_of(each[0]) for each in update.events[: update.event_count]]
            tracks.zones = _totals_of(update.zones[: update.zone_count], ZoneCount)
            tracks.lines = _totals_of(update.lines[: update.line_count], LineCount)
            return tracks
        finally:
            library.facetrackd_update_free(result)


def _by_name(what: str, shapes: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    if shapes is not None and not isinstance(shapes, Mapping):
        raise TypeError(f"{what} is a dict from names to points, not {type(shapes).__name__}")
    return list((shapes or {}).items())


def _points_of(name: str, points: ArrayLike) -> NDArray[np.float64]:
    array = np.ascontiguousarray(points, np.float64)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} is a list of points (x, y), but its shape is {array.shape}")
    return array


def _track_of(track: _native.Track) -> Track:
    return Track(track.id, Box(*track.box), bool(track.is_static))


def _event_of(event: _native.Event) -> Event:
    kind = event.type.decode()
    texts = (event.zone, event.line, event.direction, event.reason)
    zone, line, direction, reason = (text and os.fsdecode(text) for text in texts)
    return Event(
        kind,
        _track_of(event.track[0]),
        zone,
        line,
        direction,
        reason,
        duration=event.seconds if kind == "track_ended" else None,
        dwell=event.seconds if kind == "zone_left" else None,
    )


def _totals_of(totals: list[Any], kind: type) -> dict[str, Any]:
    return {os.fsdecode(each[0].name): kind(each[0].inward, each[0].outward) for each in totals}
