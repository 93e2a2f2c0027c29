"""Face detection and tracking, on the CPU or a GPU."""

from ._cascade import CascadeClassifier
from ._detector import Detector, Faces
from ._models import pull_model
from ._native import library as _library
from ._tracker import Box, Event, LineCount, Track, Tracker, Tracks, Zone, ZoneCount

__version__: str = _library.facetrackd_version().decode()

# The public interface. Later releases only add to it.
__all__ = [
    "Box",
    "CascadeClassifier",
    "Detector",
    "Event",
    "Faces",
    "LineCount",
    "Track",
    "Tracker",
    "Tracks",
    "Zone",
    "ZoneCount",
    "pull_model",
]
