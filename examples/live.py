"""Prints what is live, from the file that `almanac follow` keeps.

python3 live.py FILE [INSTANT]
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def active(snapshot: dict[str, Any], now: datetime) -> list[str]:
    """From `windows` and not from `live`, which goes stale while Almanac is away."""
    when = datetime.fromisoformat
    now = max(now, when(snapshot["validFrom"]))
    if now >= when(snapshot["horizon"]):
        raise SystemExit("the snapshot has run out")
    refs = {
        window["ref"]
        for window in snapshot["windows"]
        if not window.get("conditional")
        and when(window["start"]) <= now
        and ("end" not in window or now < when(window["end"]))
    }
    return sorted(refs)


if __name__ == "__main__":
    file, *instant = sys.argv[1:]
    now = datetime.fromisoformat(instant[0]) if instant else datetime.now(UTC)
    print(*active(json.loads(Path(file).read_bytes()), now), sep="\n")
