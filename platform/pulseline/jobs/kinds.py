"""The kinds of job there are. `worker.pipeline` fills this in, since only it may know every app."""

from dataclasses import dataclass

DEFAULT_QUEUE, GPU_QUEUE = "default", "gpu"


@dataclass(frozen=True)
class JobKind:
    label: str
    # The dotted path of a function that takes a `Lease`; a path, so that only workers import torch
    handler: str
    queue: str = DEFAULT_QUEUE
    # It waits while the athlete has unfinished jobs of these kinds.
    after: tuple[str, ...] = ()
    # It runs even while the team is suspended, and the admin cannot delete it.
    is_owed: bool = False


KINDS: dict[str, JobKind] = {}
