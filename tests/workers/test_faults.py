"""The promise: a model call may repeat, its effect lands once, and accepted input is never lost."""

import random

import pytest

from tests.workers.faults import FAULTS, TroubledFleet
from tests.workers.rig import POPULAR, undisturbed_claims

pytestmark = pytest.mark.slow


def test_every_fault_in_a_seeded_order_leaves_the_claims_of_an_undisturbed_run(rig, tmp_path):
    with TroubledFleet(rig) as fleet:
        for fault in random.Random(3).sample(FAULTS, len(FAULTS)):
            print(fault)
            fleet.suffer(fault)
            if fault == "drop_connections_silently":
                fleet.wait_for_both_workers_to_work()
        fleet.settle()

        rig.audit()
        assert fleet.echo.copies > fleet.chats
        assert rig.value("SELECT sum(losses) FROM jobs") >= 2
        claims = rig.claims()

    assert claims == undisturbed_claims(tmp_path / "undisturbed", range(fleet.chats))
    assert sum(title == POPULAR for title, _, _ in claims) == fleet.chats
