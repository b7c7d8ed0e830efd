"""What HTTP cannot show of a pool: that a cancelled request never takes a slot with it."""

import asyncio

import pytest

from domain.errors import Busy
from handlers.admission import Pool


@pytest.mark.parametrize("is_given_the_slot_first", [False, True])
def test_a_cancelled_waiter_passes_its_turn_on(is_given_the_slot_first):
    async def run():
        pool = Pool(1, 30, Busy)
        await pool.take("a")
        cancelled, patient = (asyncio.create_task(pool.take("a")) for _ in range(2))
        await asyncio.sleep(0)
        steps = [pool.release, cancelled.cancel]
        for step in steps if is_given_the_slot_first else reversed(steps):
            step()

        await asyncio.wait_for(patient, 20)
        pool.release()

        await asyncio.wait_for(pool.take("b"), 20)
        assert (cancelled.cancelled(), pool.waiting()) == (True, 0)

    asyncio.run(run())
