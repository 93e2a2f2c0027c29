"""What the events of a cluster's pods tell together."""

from collections import defaultdict
from datetime import datetime
from itertools import pairwise


def time_of(event):
    return datetime.fromisoformat(event["time"]).timestamp()


def by_epoch(events):
    """The events of each (camera, epoch), in the order given."""
    groups = defaultdict(list)
    for event in events:
        groups[event["camera"], event["epoch"]].append(event)
    return groups


def sightings(events):
    """The events that prove that a frame was tracked at their time."""
    return [event for event in events if event["event_type"] in ("track_started", "track_updated")]


def longest_blindness(events, cameras, start, end):
    """The most seconds for which one of these cameras, each always with a face, reported none."""
    times = {camera: [start, end] for camera in cameras}
    for event in sightings(events):
        if event["camera"] in times and start < time_of(event) < end:
            times[event["camera"]].append(time_of(event))
    return max(b - a for each in times.values() for a, b in pairwise(sorted(each)))


def check_epochs(events):
    """One run of one pod has each epoch of a camera, and a later owner has a higher one."""
    starts = defaultdict(list)
    for (camera, epoch), group in sorted(by_epoch(events).items()):
        # An id starts with a number that each run draws.
        runs = {(event["instance"], event["id"].partition("-")[0]) for event in group}
        assert len(runs) == 1, (camera, epoch, runs)
        starts[camera].append(time_of(group[0]))
    for camera, times in starts.items():
        assert times == sorted(times), camera


def overlaps(events):
    """The (camera, epoch) whose owner still tracked after the next one had begun to."""
    groups = sorted(by_epoch(sightings(events)).items())
    return [
        key
        for (key, earlier), (next_key, later) in pairwise(groups)
        if key[0] == next_key[0] and time_of(earlier[-1]) > time_of(later[0])
    ]
