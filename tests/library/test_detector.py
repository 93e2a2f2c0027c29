"""Detector and pull_model, and what any object of the package does with bad input."""

import copy
import csv
import gc
import itertools
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import facetrackd
import numpy as np
import pytest

from networks import YUNET, install_as_yunet, needs_yunet
from program import PATIENCE, run

CASCADE = "frontalface_alt2"


@pytest.fixture(params=["cascade", "network"])
def model(request, network):
    return CASCADE if request.param == "cascade" else network


@pytest.fixture
def image(portrait):
    return cv2.imread(str(portrait))


def listed(faces):
    landmarks = None if faces.landmarks is None else faces.landmarks.tolist()
    return faces.boxes.tolist(), faces.scores.tolist(), landmarks


class Tensor:
    """An array that offers only DLPack."""

    def __init__(self, array, device=1):
        self.__dlpack__ = lambda **_: array.__dlpack__()
        self.__dlpack_device__ = lambda: (device, 0)


def test_no_image_is_kept(image):
    detector = facetrackd.Detector(CASCADE)
    scans = [
        detector.detect,
        lambda each: detector.detect_batch([each]),
        lambda each: facetrackd.Tracker(CASCADE).update(each, 0),
        facetrackd.CascadeClassifier(CASCADE).detectMultiScale,
    ]
    # A cycle would hold a GPU's memory until some later collection.
    gc.disable()
    try:
        for scan in scans:
            for wrap in (np.asarray, Tensor):
                array = image.copy()
                reference = weakref.ref(array)
                scan(wrap(array))
                del array
                assert reference() is None
    finally:
        gc.enable()


def test_it_finds_what_the_command_finds(model, portrait, image):
    faces = facetrackd.Detector(model, min_score=0.3, min_neighbors=2).detect(image)
    option = ["--min-neighbors", 2] if model == CASCADE else ["--min-score", 0.3]
    rows = list(csv.reader(run("detect", portrait, "--model", model, *option).stdout.splitlines()))
    assert len(faces) > 0
    assert faces.boxes.dtype == np.int32
    expected = np.array(sorted([float(cell) for cell in row[2:7]] for row in rows[1:]))
    assert faces.boxes.tolist() == expected[:, :4].tolist()
    assert faces.scores == pytest.approx(expected[:, 4], abs=0.001)
    assert faces.landmarks is None if model == CASCADE else faces.landmarks.shape[1:] == (5, 2)


def test_every_layout_gives_the_same_faces(model, image):
    detector = facetrackd.Detector(model, min_score=0.3)
    for packed in (image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)):
        padded = np.zeros((300, 600, *packed.shape[2:]), np.uint8)
        padded[1:267:2, 3:546:3] = packed
        layouts = [
            padded[1:267:2, 3:546:3],
            np.asfortranarray(packed),
            packed[..., ::-1].copy()[..., ::-1],
            np.flip(np.flip(packed).copy()),
            np.dstack([packed, 255 - image[..., 0]]) if packed.ndim == 3 else packed[..., None],
        ]
        read_only = np.frombuffer(packed.tobytes(), np.uint8).reshape(packed.shape)
        expected = listed(detector.detect(packed))
        assert expected[0]
        for layout in [*layouts, *map(Tensor, [packed, *layouts]), read_only, memoryview(packed)]:
            assert listed(detector.detect(layout)) == expected


def test_a_batch_gives_each_images_faces(model, image):
    detector = facetrackd.Detector(model, threads=3)
    images = [image, np.zeros_like(image), image[:, ::-1], image // 2, np.zeros_like(image)]
    expected = [listed(detector.detect(each)) for each in images]
    stack = np.stack(images)
    for batch in (images, iter(images), stack, Tensor(stack), stack[::-1].copy()[::-1]):
        assert list(map(listed, detector.detect_batch(batch))) == expected
    mixed = [image[:90, 20:, 1], image]
    assert list(map(listed, detector.detect_batch(mixed))) == [
        listed(detector.detect(each)) for each in mixed
    ]
    assert detector.detect_batch([]) == detector.detect_batch(stack[:0]) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (2, 999, 3), (999, 1), (7, 7, 4)])
def test_tiny_images_work(model, shape):
    image = np.full(shape, 99, np.uint8)
    assert facetrackd.Detector(model).detect(image).boxes.shape[1:] == (4,)
    tracker = facetrackd.Tracker(model)
    assert tracker.update(image, 0) == []
    assert tracker.update(image, 0.2).lines == {}


def huge(*shape):
    return np.broadcast_to(np.uint8(0), shape)


BAD_IMAGES = [
    (None, TypeError, "uint8, not NoneType"),
    ("face.png", TypeError, "uint8, not str"),
    ([[1, 2], [3, 4]], TypeError, "uint8, not list"),
    (np.zeros((30, 30), np.float32), TypeError, "uint8, not float32"),
    (np.zeros((30, 30), np.int8), TypeError, "uint8, not int8"),
    (Tensor(np.zeros((30, 30), np.uint16)), TypeError, "uint8"),
    (Tensor(np.zeros((30, 30), np.uint8), device=10), ValueError, "not on device 10"),
    (Tensor(np.zeros((30, 30), np.uint8), device=2), ValueError, "but the back end is cpu"),
    (huge(), ValueError, "shape"),
    (huge(30), ValueError, "shape"),
    (huge(1, 30, 30, 3), ValueError, "shape"),
    (huge(30, 30, 2), ValueError, "2 channels"),
    (huge(3, 30, 30), ValueError, "30 channels"),
    (huge(30, 30, 2**32 + 3), ValueError, "channels"),
    (huge(0, 30), ValueError, "empty"),
    (huge(30, 0, 3), ValueError, "empty"),
    (huge(20_000, 20_000), ValueError, "limit"),
    (huge(2**32 + 30, 30), ValueError, "limit"),
]


def test_bad_images_raise(image):
    detector = facetrackd.Detector(CASCADE, backend="cpu")
    tracker = facetrackd.Tracker(CASCADE, backend="cpu")
    for bad, kind, words in BAD_IMAGES:
        with pytest.raises(kind, match=words):
            detector.detect(bad)
        with pytest.raises(kind, match=words):
            detector.detect_batch([image, bad])
        with pytest.raises(kind, match=words):
            tracker.update(bad, 0)
    for endless in (huge(10**9, 30, 30), itertools.repeat(image)):
        with pytest.raises(ValueError, match="limit of 65536"):
            detector.detect_batch(endless)
    with pytest.raises(ValueError, match="one image's, not a batch's"):
        detector.detect_batch(image)
    assert len(detector.detect(image)) == 1
    assert tracker.update(image, 0) == []


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"model": "nobody"}, OSError, 'no model is called "nobody"'),
        ({"model": "yunet"}, OSError, "not installed.*pull_model"),
        ({"model": "a\0b"}, ValueError, "NUL"),
        ({"model": 3}, TypeError, "int"),
        ({"backend": "tpu"}, ValueError, "backend must be auto"),
        ({"backend": "cuda", "device": 63}, RuntimeError, "CUDA|NVIDIA|GPU 63"),
        ({"threads": 2**32 + 1}, ValueError, "threads is"),
        ({"min_size": -1}, ValueError, "min_size is -1"),
        ({"min_size": 1.5}, TypeError, "min_size"),
        ({"min_size": 50, "max_size": 40}, ValueError, "less than min_size"),
        ({"min_score": float("nan")}, ValueError, "min_score is nan"),
        ({"scale_factor": "1.1"}, TypeError, "scale_factor"),
    ],
)
def test_bad_options_raise(options, kind, words):
    for kind_of_object in (facetrackd.Detector, facetrackd.Tracker):
        with pytest.raises(kind, match=words):
            kind_of_object(**options)


@pytest.mark.parametrize("kind", [facetrackd.Detector, facetrackd.Tracker])
def test_a_cascades_option_without_a_model_chooses_the_cascade(kind, network):
    installed = install_as_yunet(network.read_bytes())
    assert kind().model == kind(min_size=40).model == installed
    for option in ({"scale_factor": 1.2}, {"min_neighbors": 0}, {"min_contrast": 5}):
        assert kind(**option).model.name == f"haarcascade_{CASCADE}.xml"
        assert kind("auto", **option).model == installed


def test_threads_share_a_detector_and_a_classifier(model, image):
    detector = facetrackd.Detector(model, threads=2)
    classifier = facetrackd.CascadeClassifier(CASCADE)

    def work(index):
        if index % 8 == 0:
            classifier.load(CASCADE)
        boxes = classifier.detectMultiScale(image, minSize=(30 + index, 30))
        return listed(detector.detect(image[index:])), boxes.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == list(map(work, range(24)))


def test_python_runs_during_a_scan(image):
    detector = facetrackd.Detector(CASCADE, threads=1)
    images = np.stack([image] * 30)
    scan = threading.Thread(target=detector.detect_batch, args=[images])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE)  # so that only the scan itself lets this thread go on
    try:
        scan.start()
        assert scan.is_alive()
    finally:
        sys.setswitchinterval(interval)
        scan.join()


def test_after_a_fork_detectors_work_and_trackers_raise(image):
    kept = {
        "detector": facetrackd.Detector(CASCADE, threads=3),
        "classifier": facetrackd.CascadeClassifier(CASCADE, threads=3),
        "tracker": facetrackd.Tracker(CASCADE, threads=3),
    }
    [expected] = kept["detector"].detect(image).boxes.tolist()

    def child():
        assert kept["detector"].detect_batch([image] * 2)[1].boxes.tolist() == [expected]
        assert kept["classifier"].detectMultiScale(image).tolist() == [expected]
        with pytest.raises(RuntimeError, match="fork"):
            kept["tracker"].update(image, 0)
        with pytest.raises(RuntimeError, match="fork"):
            facetrackd.Detector(CASCADE, backend="cuda")
        assert facetrackd.Tracker(CASCADE, threads=3).update(image, 0) == []
        kept.clear()

    # The forks come in the middle of another thread's scans.
    with ThreadPoolExecutor(1) as pool:
        scans = pool.submit(kept["detector"].detect_batch, [image] * 60)
        for _ in range(3):
            process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
            process.start()
            process.join(PATIENCE)
            assert process.exitcode == 0
        assert scans.result()[-1].boxes.tolist() == [expected]


def test_results_can_be_pickled_but_not_what_makes_them(image):
    detector, tracker = facetrackd.Detector(CASCADE), facetrackd.Tracker(CASCADE)
    faces = detector.detect(image)
    assert listed(pickle.loads(pickle.dumps(faces))) == listed(faces)
    tracks = [tracker.update(image, index / 10) for index in range(10)][-1]
    again = pickle.loads(pickle.dumps(tracks))
    assert len(again) == 1
    assert (again, vars(again)) == (tracks, vars(tracks))
    for action, owner in [(pickle.dumps, detector), (pickle.dumps, tracker), (copy.copy, tracker)]:
        with pytest.raises(TypeError, match="pickled"):
            action(owner)


def test_a_program_ends_in_silence_while_a_thread_scans():
    program = f"""if True:
        import threading, numpy, facetrackd
        detector, scanning = facetrackd.Detector("{CASCADE}", threads=2), threading.Event()
        noise = numpy.random.default_rng(1).integers(0, 256, (200, 200), numpy.uint8)
        def scan():
            while True:
                detector.detect(noise)
                scanning.set()
        threading.Thread(target=scan, daemon=True).start()
        scanning.wait()
    """
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, timeout=PATIENCE, check=False
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_pulling_refuses_a_wrong_file_and_an_unknown_name():
    Path("wrong.onnx").write_text("no network")
    with pytest.raises(OSError, match="SHA-256"):
        facetrackd.pull_model(source="wrong.onnx")
    with pytest.raises(ValueError, match="only yunet"):
        facetrackd.pull_model(CASCADE)
    assert facetrackd.Detector().model.name == f"haarcascade_{CASCADE}.xml"


@needs_yunet
def test_a_pulled_model_is_the_default():
    pulled = facetrackd.pull_model(source=YUNET.parent)
    assert pulled == Path(os.environ["FACETRACKD_MODELS"], YUNET.name)
    assert facetrackd.pull_model("yunet", source="not needed") == pulled
    assert facetrackd.Detector().model == facetrackd.Tracker().model == pulled
