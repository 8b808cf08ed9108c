"""Noticing that the kernel has killed a process, which its parent may report as any failure."""

import re
from contextlib import suppress
from pathlib import Path

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# Where each version of control groups counts, by the controller that names the group.
_COUNTERS = {"": "{}/memory.events", "memory": "memory/{}/memory.oom_control"}


def kills_for_memory() -> int:
    """Return how many processes of our control group were killed for want of memory so far.

    The machine's own count would include other users' jobs. Without a count, the answer is 0.
    """
    with suppress(OSError):
        for controller, group in re.findall(r"(?m)^\d+:(|memory):/(.*)", _OWN_GROUPS.read_text()):
            file = _GROUPS / _COUNTERS[controller].format(group or ".")
            if file.exists() and (count := re.search(r"(?m)^oom_kill (\d+)", file.read_text())):
                return int(count[1])
    return 0
