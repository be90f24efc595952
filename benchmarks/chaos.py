"""Random faults against a real hub and two workers, with a scripted stand-in for the model.

    uv run python benchmarks/chaos.py [--faults 200] [--seed 1]

Exits with 1 unless the vault ends sound, with the claims of an undisturbed run.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.workers.faults import FAULTS, TroubledFleet
from tests.workers.rig import Rig, undisturbed_claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    faults = random.Random(options.seed).choices(FAULTS, k=options.faults)
    started = time.monotonic()

    with tempfile.TemporaryDirectory() as folder:
        with (
            Rig(Path(folder, "troubled"), lease_seconds=3) as rig,
            TroubledFleet(rig, chats_per_batch=1) as fleet,
        ):
            for number, fault in enumerate(faults, start=1):
                print(f"{number:4} {time.monotonic() - started:6.1f} s  {fault}", flush=True)
                try:
                    fleet.suffer(fault)
                except TimeoutError:
                    # The folder is about to go, and with it all that says why the work stalled.
                    print(rig.command("status").stdout, rig.hub.log.read_text()[-4000:])
                    raise
            fleet.settle()
            rig.audit()
            claims = rig.claims()
            jobs = rig.value("SELECT count(*) FROM jobs")
            lost_leases = rig.value("SELECT sum(losses) FROM jobs")
        expected = undisturbed_claims(Path(folder, "undisturbed"), range(fleet.chats))

    result = {
        "model": "scripted stand-in",
        "seed": options.seed,
        "faults": len(faults),
        "by_kind": dict(sorted(Counter(faults).items())),
        "conversations": fleet.chats,
        "jobs": jobs,
        "messages_doubled": fleet.echo.copies,
        "leases_lost": lost_leases,
        "claims": len(claims),
        "claims_missing": len(expected - claims),
        "claims_extra": len(claims - expected),
        "seconds": round(time.monotonic() - started),
    }
    print(json.dumps(result))
    sys.exit(claims != expected)


if __name__ == "__main__":
    main()
