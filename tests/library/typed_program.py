"""What mypy must see of the installed package. scripts/wheel checks this; it is never run."""

from typing import assert_type

import facetrackd
import numpy as np
from numpy.typing import NDArray

image = np.zeros((9, 9), np.uint8)
detector = facetrackd.Detector(backend="cpu")
assert_type(detector.detect(image).boxes, NDArray[np.int32])
assert_type(detector.detect_batch([image]), list[facetrackd.Faces])
assert_type(facetrackd.Tracker().update(image, 0)[0].box, facetrackd.Box)
assert_type(facetrackd.CascadeClassifier().detectMultiScale(image), NDArray[np.int32] | tuple[()])

# With --strict, each of these fails unless mypy finds the mistake.
facetrackd.Detector(backend="gpu")  # type: ignore[arg-type]
detector.detect("photo.jpg")  # type: ignore[arg-type]
