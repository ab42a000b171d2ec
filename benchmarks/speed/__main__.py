"""Huoji against two baselines, in one run: `python -m benchmarks.speed`. docs/measurements.md explains it."""

import argparse
import asyncio
import gc
import shutil
import tempfile
from pathlib import Path

from benchmarks.speed import catalogues, measures, sides, sizes


def report(what, figure, target=""):
    print(f"| {what} | {figure} | {target} |", flush=True)


async def against_baselines(scratch):
    results = {}
    for name, opening in {
        "floor": sides.baseline("floor"),
        "tutorial": sides.baseline("tutorial"),
        "Huoji": sides.huoji(scratch / "sample"),
    }.items():
        async with opening as side:
            turn, rate, words = await measures.turns_in_words(side)
            answer, look_up = await measures.with_a_one_second_model(side)
            results[name] = turn, rate, answer, look_up
            report(
                name,
                f"{words}; {measures.megabytes(side)} MB; "
                f"with a 1 s model, FAQ {answer:.2f} s and look-up {look_up:.3f} s",
            )
            if name == "Huoji":
                report("Memory", f"{measures.megabytes(side)} MB", "600 MB")
                report("Model calls", await measures.model_calls(side), "1; 0; 0; 0")
    floor, tutorial, ours = results.values()
    report("Turn time, in floors", f"{ours[0] / floor[0]:.1f}", "at most 15")
    report("Turns a second, of the floor's", f"1/{floor[1] / ours[1]:.1f}", "at least 1/15")
    report("FAQ with a 1 s model, of the tutorial's", f"{ours[2] / tutorial[2]:.3f}", "at most 0.55")
    report("Look-up with a 1 s model, of the tutorial's", f"{ours[3] / tutorial[3]:.3f}", "at most 0.05")


async def several_processes(scratch):
    async with sides.huoji_on_postgresql(scratch / "postgresql", processes=3) as side:
        *_, words = await measures.turns_in_words(side)
        report(
            "PostgreSQL and Redis, three processes", f"{words}; at most {measures.megabytes(side)} MB each"
        )


async def crowds(scratch):
    for verified in (False, True):
        figures = await measures.crowd(scratch / f"crowd-{verified}", verified=verified)
        report(
            f"1,000 waiting, WeChat {'with' if verified else 'without'} pushes", figures, "1,000; none late"
        )


async def starting(scratch):
    await measures.start_seconds(scratch / "sample")
    report("Warm start", f"{await measures.start_seconds(scratch / 'sample'):.1f} s", "5 s")
    report("huoji --help", f"{await measures.help_seconds():.2f} s", "0.3 s")


async def ten_times(scratch, kept):
    times = []
    for passages, messages in ((1_000, 100_000), (10_000, 1_000_000)):
        await sizes.grow(kept / str(passages), passages, messages)
        folder = shutil.copytree(kept / str(passages), scratch / f"copy-{passages}")
        async with sides.huoji(folder) as side:
            times.append(await measures.turn_milliseconds(side))
            memory = measures.megabytes(side)
        start = await measures.start_seconds(folder)
        report(
            f"{passages:,} passages, {messages:,} messages",
            f"{times[-1]:.1f} ms; {memory} MB; start {start:.1f} s",
        )
    report("Ten times the size", f"{times[1] / times[0]:.2f}", "at most 1.5")


async def products(scratch):
    small, large = catalogues.look_up_milliseconds(2_000, 20_000)
    report("A look-up among 2,000 variants; among 20,000", f"{small:.2f} ms; {large:.2f} ms")
    report("Ten times the catalogue", f"{large / small:.2f}", "at most 1.5")


async def main(only, kept):
    gc.freeze()  # so that the stand-ins' own collections stay short
    print("| Measure | Result | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for part in only:
            await (ten_times(scratch, kept or scratch) if part == "size" else PARTS[part](scratch))


PARTS = {
    "baselines": against_baselines,
    "postgresql": several_processes,
    "crowd": crowds,
    "start": starting,
    "size": ten_times,
    "products": products,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the large shops for the next run"
    )
    arguments = parser.parse_args()
    asyncio.run(main(arguments.only, arguments.keep))
