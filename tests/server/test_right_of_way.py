import asyncio
import threading

from grader.server import right_of_way
from grader.server.right_of_way import RightOfWay


async def upload(way, log, name, work):
    async with way.turn():
        log.append(f"{name} begins")
        await work
        log.append(f"{name} ends")


def test_uploads_take_turns_and_polls_wait_for_them(monkeypatch):
    monkeypatch.setattr(right_of_way, "LONGEST_TURN", 60)
    monkeypatch.setattr(right_of_way, "RUSH_SECONDS", 0)
    way, log = RightOfWay(), []

    async def poll():
        await way.give_way_async()
        log.append("poll")

    async def rush():
        uploads = (upload(way, log, name, asyncio.sleep(0)) for name in "ab")
        await asyncio.gather(*uploads, poll())

    asyncio.run(rush())
    assert log == ["a begins", "a ends", "b begins", "b ends", "poll"]


def test_an_upload_that_takes_long_holds_up_no_other():
    way, log = RightOfWay(), []

    async def both():
        stuck = asyncio.Event()
        large = asyncio.create_task(upload(way, log, "large", stuck.wait()))
        await asyncio.sleep(0)
        await upload(way, log, "small", asyncio.sleep(0))
        stuck.set()
        await large

    asyncio.run(both())
    assert log == ["large begins", "small begins", "small ends", "large ends"]


def test_a_rush_that_never_ends_does_not_stop_grading(monkeypatch):
    monkeypatch.setattr(right_of_way, "RUSH_SECONDS", 0)
    monkeypatch.setattr(right_of_way, "CALM_SECONDS", 0.05)
    monkeypatch.setattr(right_of_way, "LONGEST_WAIT", 0.2)
    way, log = RightOfWay(), []

    async def rush():
        await upload(way, log, "first", asyncio.sleep(0))
        grading = asyncio.create_task(asyncio.to_thread(way.give_way))
        while not grading.done():
            await upload(way, log, "next", asyncio.sleep(0.001))
        return grading.exception()

    assert asyncio.run(asyncio.wait_for(rush(), 30)) is None


def test_reports_wait_until_every_request_is_answered(monkeypatch):
    monkeypatch.setattr(right_of_way, "LONGEST_TURN", 60)
    way = RightOfWay()
    keeper = threading.Thread(target=way.give_way_to_all)
    with way.answering():
        with way.answering():
            keeper.start()
        keeper.join(0.1)
        assert keeper.is_alive()
    keeper.join(30)
    assert not keeper.is_alive()
