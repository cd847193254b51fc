"""A class uploads to a real `grade serve` on loopback, all just before the deadline.

Each student has a connection of their own, and then polls for the result as `grade submit` does.
It exits 1 if an upload was lost or the 95th percentile acknowledgement took over 500 ms.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from live_server import enrol, serving
from measure import row

from grader.course import load_course
from grader.gradebook import Gradebook
from grader.intake import read_submission
from grader.remote.protocol import Receipt, pause_before_asking

TARGET_SECONDS = 0.5


class Rush:
    def __init__(self, url: str, assignment_id: str) -> None:
        self.url = url
        self.assignment_id = assignment_id
        self.files = read_submission(load_course().root / "reference" / assignment_id).files
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.receipts: dict[int, str] = {}
        self.graded = 0
        self.failures = 0

    def client(self, token: str) -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {token}"}
        # Plain HTTP, so there are no certificates to load.
        return httpx.AsyncClient(
            base_url=self.url, headers=headers, timeout=30, trust_env=False, verify=False
        )

    async def student(self, token: str, number: int, due: float) -> None:
        files = {**self.files, "notes.txt": f"student {number}".encode()}
        await asyncio.sleep(due - time.perf_counter())
        async with self.client(token) as client:
            try:
                url = f"/api/assignments/{self.assignment_id}/attempts"
                reply = await client.post(url, files=[("files", file) for file in files.items()])
                receipt = reply.raise_for_status().json()
                # From when it was due, so that a stalled sender cannot hide a delay.
                self.seconds["acknowledgement"].append(time.perf_counter() - due)
                self.receipts[receipt["id"]] = receipt["hash"]
                while receipt["stage"] != "graded":
                    await asyncio.sleep(pause_before_asking(Receipt(**receipt)))
                    reply = await client.get(f"/api/attempts/{receipt['id']}")
                    receipt = reply.raise_for_status().json()
                self.graded += 1
            except httpx.HTTPError:
                self.failures += 1

    async def browse(self, token: str, paths: list[str]) -> None:
        async with self.client(token) as client:
            while True:
                for path in paths:
                    began = time.perf_counter()
                    try:
                        (await client.get(path)).raise_for_status()
                    except httpx.HTTPError:
                        self.failures += 1
                    self.seconds[path].append(time.perf_counter() - began)
                    await asyncio.sleep(0.25)

    async def run(self, staff: str, tokens: list[str], seconds: float, patience: float) -> None:
        here = f"/assignments/{self.assignment_id}"
        browsers = [
            asyncio.create_task(self.browse(tokens[0], ["/assignments", here])),
            asyncio.create_task(self.browse(staff, ["/staff", f"/staff{here}", "/staff/queue"])),
        ]
        arrivals, start = random.Random(0), time.perf_counter()
        students = [
            self.student(token, number, start + arrivals.uniform(0, seconds))
            for number, token in enumerate(tokens)
        ]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*students), seconds + patience)
        for browser in browsers:
            browser.cancel()


@contextmanager
def loaded(processes: int) -> Iterator[None]:
    """Other users' work, each in a session of its own, so that each gets a full share of time."""
    with ExitStack() as stack:
        for _process in range(processes):
            spin = [sys.executable, "-c", "while True: pass"]
            stack.callback(stack.enter_context(subprocess.Popen(spin, start_new_session=True)).kill)
        yield


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300, help="how many upload")
    parser.add_argument("--roster", type=int, default=0, help="how many are enrolled, if more")
    parser.add_argument("--seconds", type=float, default=10, help="within which they upload")
    parser.add_argument("--patience", type=float, default=60, help="seconds to wait for results")
    parser.add_argument("--assignment", default="hw01")
    parser.add_argument("--load", type=int, default=0, help="busy processes beside the server")
    parser.add_argument("--cold", action="store_true", help="rush a server that has just started")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        staff, tokens = enrol(folder, max(options.students + 1, options.roster))
        with serving(folder) as (url, _pid), loaded(options.load):
            if not options.cold:  # one student is early, and the pages have been opened
                asyncio.run(Rush(url, options.assignment).run(staff, tokens[-1:], 0, 60))
            rush, began = Rush(url, options.assignment), time.perf_counter()
            uploaders = tokens[: options.students]
            asyncio.run(rush.run(staff, uploaders, options.seconds, options.patience))
            elapsed = time.perf_counter() - began
        with Gradebook(folder) as book:
            kept = sum(
                book.attempts.submission(id).hash == rush.receipts[id] for id in rush.receipts
            )

    lost = options.students - kept
    print(f"uploads {options.students}, lost {lost}, failed requests {rush.failures}")
    print(f"results returned: {rush.graded} in {elapsed:.1f} s")
    row("Milliseconds", "Median", "95th percentile", "Slowest", is_head=True)
    for label, values in sorted(rush.seconds.items(), reverse=True):
        figures = (1000 * percentile(values, share) for share in (0.5, 0.95, 1))
        row(label, *(f"{figure:.0f}" for figure in figures))
    slow = not kept or percentile(rush.seconds["acknowledgement"], 0.95) > TARGET_SECONDS
    return int(bool(lost or rush.failures or slow))


if __name__ == "__main__":
    sys.exit(main())
