"""Runs the benchmarks and prints their tables as Markdown. README.md has the method."""

import argparse
import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import authors
import engine
import tpch
from measure import HERE, Setup

OTHERS = {
    "csv": tpch.from_csv,
    "parquet": tpch.from_parquet,
    "scale": engine.scale,
    "build": authors.build,
    "serve": authors.serve,
    "demos": authors.demos,
    "page": authors.page,
}
SECTIONS = [*engine.SECTIONS, *OTHERS]


def main() -> None:
    target = HERE.parent / "target"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--binary", type=Path, help="time this instead of a fresh release build")
    parser.add_argument("--events", type=int, default=10_000_000, help="default: %(default)s")
    parser.add_argument("--scale", type=float, default=1, help="of the whole queries' tables")
    parser.add_argument("--rounds", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--folder", type=Path, default=target / "bench", help="for the inputs")
    options = parser.parse_args()
    sections = options.sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")

    if not options.binary:
        subprocess.run(
            ["cargo", "build", "--release", "--target-dir", target], cwd=HERE, check=True
        )
    binary = (options.binary or target / "release/mdbook-join-demo").resolve()
    setup = Setup(binary, options.events, options.scale, options.rounds)
    options.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(options.folder)

    peers = ", ".join(f"{title} {version(name)}" for name, title in engine.PEERS.items())
    print(f"{setup.events:,} events, {len(os.sched_getaffinity(0))} cores, {peers}.")
    engine.compare(setup, [name for name in sections if name in engine.SECTIONS])
    for name in sections:
        if name in OTHERS:
            OTHERS[name](setup)
    shutil.rmtree(engine.OUT, ignore_errors=True)


if __name__ == "__main__":
    main()
