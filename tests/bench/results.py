"""The rows of results, kept in a JSON file, and the figures and targets that follow from them."""

import json
from dataclasses import dataclass

from peers import PEERS

OVER_PEER = 2  # at least this many times as fast as the fastest peer,
OVER_CODEC = 1.3  # or else within this of the codec time
LARGE_OVER_BASE = 1.3  # in time for a megapixel
FROM_THREADS = 1.7
COMPUTE_BOUND = 0.010  # seconds for a megapixel on one thread, from which threads must pay
LOCAL_SPARE_MB = 100  # beyond the inputs and the output
GLOBAL_MB = 6000


@dataclass(frozen=True)
class Figure:
    value: float
    shortfall: float = 0  # the factor by which it misses its target, if over 1

    @property
    def misses(self):
        return self.shortfall > 1


def pace(row):
    """Seconds for a megapixel. For a run that was stopped it is a lower bound."""
    return row.get("seconds", row.get("limit")) / row["megapixels"]


class Results:
    """Rows by axis and job. The peers' are under "peers", by command, as several jobs share one."""

    def __init__(self, path):
        self.path = path
        self.rows = json.loads(path.read_text()) if path.exists() else {}

    def add(self, section, name, row):
        self.rows.setdefault(section, {})[name] = row
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps(self.rows, indent=1) + "\n")
        draft.replace(self.path)

    def row(self, section, name):
        """None if it has not been timed, or failed."""
        row = self.rows.get(section, {}).get(name, {})
        return row if "seconds" in row or (section == "peers" and "limit" in row) else None

    def fastest_peer(self, job):
        timed = [(peer, self.row("peers", peer.key)) for peer in PEERS.get(job.name, [])]
        return min((pair for pair in timed if pair[1]), key=lambda p: pace(p[1]), default=None)

    def over_codec(self, job):
        base = self.row("base", job.name)
        return Figure(base["seconds"] / base["codec"]) if base and base.get("codec") else None

    def over_peer(self, job):
        base, peer, codec = self.row("base", job.name), self.fastest_peer(job), self.over_codec(job)
        if not (base and peer):
            return None
        ratio = pace(peer[1]) / pace(base)
        shortfall = OVER_PEER / ratio
        return Figure(ratio, min(shortfall, codec.value / OVER_CODEC) if codec else shortfall)

    def over_base(self, job, axis):
        base, row = self.row("base", job.name), self.row(axis, job.name)
        if not (base and row):
            return None
        ratio = pace(row) / pace(base)
        return Figure(ratio, ratio / LARGE_OVER_BASE if axis == "large" else 0)

    def from_threads(self, job):
        one, every = self.row("serial", job.name), self.row("api", job.name)
        if not (one and every):
            return None
        gain = one["seconds"] / max(every["seconds"], 1e-6)
        return Figure(gain, FROM_THREADS / gain if pace(one) >= COMPUTE_BOUND else 0)

    def peak(self, job, axis):
        if not (row := self.row(axis, job.name)):
            return None
        bounded = job.local and "pictures_mb" in row
        allowed = row["pictures_mb"] + LOCAL_SPARE_MB if bounded else GLOBAL_MB
        return Figure(row["peak_mb"], row["peak_mb"] / allowed)
