"""What this machine, or the container on it, can carry."""

import os
from pathlib import Path

LARGER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALLER_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
LARGER_NEEDS_CORES = 2
LARGER_NEEDS_BYTES = 6 * 10**9  # it takes 3.5 GB
CGROUP = Path("/sys/fs/cgroup")


def default_model() -> str:
    carries = cores() >= LARGER_NEEDS_CORES and memory() >= LARGER_NEEDS_BYTES
    return LARGER_MODEL if carries else SMALLER_MODEL


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    match _limit("cpu.max"):
        case [quota, period]:
            return max(1, min(allowed or 1, quota // period))
    return allowed or 1


def memory() -> int:
    """In bytes, or 0 where the system does not say."""
    if not hasattr(os, "sysconf"):
        return 0
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_limit("memory.max")])


def _limit(name: str) -> list[int]:
    try:
        return [int(number) for number in (CGROUP / name).read_text().split()]
    except (OSError, ValueError):  # no container, or "max"
        return []
