"""What an author waits for: a build, a rebuild after an edit, and a step in the page."""

import importlib.util
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import HERE, Command, Setup, print_table

STRATEGIES = ["sort-merge", "broadcast-hash", "skew"]
EVENTS = "time,user_id,url\n" + "".join(f"{n},{101 + n * n % 6},/p{n % 4}\n" for n in range(12))
USERS = "user_id,dob\n" + "".join(f"{101 + n},{1952 + 9 * n}\n" for n in range(6))
QUERY = "SELECT url, dob FROM 'events.csv' JOIN 'users.csv' USING (user_id)"
#: Only a join's output can put this on a page.
A_BIRTH_YEAR = "1988"


def tool(variable: str, name: str) -> str:
    path = os.environ.get(variable) or shutil.which(name)
    return path or sys.exit(f"set {variable} to the path of {name}")


def our_demo(number: int) -> str:
    strategy = STRATEGIES[number % len(STRATEGIES)]
    return f'```join-demo\nsql = "{QUERY}"\nstrategy = "{strategy}"\n```'


def cmdrun_demo(_number: int) -> str:
    # The program itself: the package's `duckdb` command would add Python's start-up.
    package = importlib.util.find_spec("duckdb_cli")
    if package is None or package.origin is None:
        sys.exit("duckdb-cli is not installed")
    duckdb = str(Path(package.origin).with_name("duckdb"))
    return f"<!-- cmdrun {shlex.join([duckdb, '-markdown', '-c', QUERY])} -->"


def preprocessor(name: str, *command: str | Path) -> str:
    return f"[preprocessor.{name}]\ncommand = {json.dumps(shlex.join(map(str, command)))}\n"


def write_book(root: Path, config: str, shape: tuple[int, int], demo: Callable[[int], str]) -> Path:
    """`shape` is the number of chapters, and of demos in each."""
    chapters, demos = shape
    source = root / "src"
    source.mkdir(parents=True)
    (root / "book.toml").write_text(f'[book]\ntitle = "Joins"\n{config}')
    (source / "events.csv").write_text(EVENTS)
    (source / "users.csv").write_text(USERS)
    (source / "SUMMARY.md").write_text("".join(f"- [{n}](c{n}.md)\n" for n in range(chapters)))
    for chapter in range(chapters):
        body = "".join(f"Some prose about a join.\n\n{demo(n)}\n\n" for n in range(demos))
        (source / f"c{chapter}.md").write_text(f"# Chapter {chapter}\n\n{body}")
    return root


def build_seconds(builder: str | Path, books: list[Path], rounds: int) -> list[float]:
    def seconds(book: Path) -> float:
        start = time.perf_counter()
        done = subprocess.run([builder, "build"], cwd=book, capture_output=True, text=True)
        return sys.exit(done.stderr) if done.returncode else time.perf_counter() - start

    each_round = [[seconds(book) for book in books] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*each_round, strict=True)]


def build(setup: Setup) -> None:
    mdbook = tool("MDBOOK_0_4", "mdbook 0.4")
    cmdrun = preprocessor("cmdrun", tool("MDBOOK_CMDRUN", "mdbook-cmdrun"))
    kinds: dict[str, tuple[str, Callable[[int], str]]] = {
        "mdbook-cmdrun with DuckDB": (cmdrun, cmdrun_demo),
        "mdbook-join-demo": (preprocessor("join-demo", setup.binary), our_demo),
        "No demos": ("", lambda _: ""),
    }
    with tempfile.TemporaryDirectory() as scratch:
        books = [
            write_book(Path(scratch, str(number)), config, (10, 3), demo)
            for number, (config, demo) in enumerate(kinds.values())
        ]
        times = build_seconds(mdbook, books, setup.rounds * 3)
        for book in books[:2]:
            if A_BIRTH_YEAR not in (book / "book/c9.html").read_text():
                sys.exit(f"the demos did not run in {(book / 'book.toml').read_text()}")
    rows = [[k, f"{t:.3f} s", f"{times[0] / t:.1f}x"] for k, t in zip(kinds, times, strict=True)]
    print_table("30 SQL demos in 10 chapters, mdBook 0.4", ["Demos by", "Build", "Speed"], rows)


def demos(setup: Setup) -> None:
    counts = [10, 100, 1000]
    config = preprocessor("join-demo", setup.binary)
    with tempfile.TemporaryDirectory() as scratch:
        books = [write_book(Path(scratch, str(n)), config, (n // 10, 10), our_demo) for n in counts]
        times = build_seconds(setup.binary, books, setup.rounds)
    rows = [
        [f"{n:,}", f"{t:.3f} s", f"{t / n * 1000:.1f} ms"]
        for n, t in zip(counts, times, strict=True)
    ]
    print_table("From 10 to 1,000 demos", ["Demos", "Build", "Per demo"], rows)


def serve(setup: Setup) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # The book includes the engine's source.
        for folder in ("book", "src"):
            shutil.copytree(HERE.parent / folder, Path(scratch, folder))
        book, log = Path(scratch, "book"), Path(scratch, "seconds")
        log.touch()
        stopwatch = [sys.executable, HERE / "stopwatch.py", log, setup.binary]
        environment = os.environ | {
            "MDBOOK_PREPROCESSOR__JOIN_DEMO__COMMAND": shlex.join(map(str, stopwatch)),
            "XDG_CACHE_HOME": str(Path(scratch, "cache")),
        }
        command: Command = [tool("MDBOOK_0_5", "mdbook"), "serve", book, "-n", "127.0.0.1", "-p0"]
        chapter = min(path for path in book.glob("src/**/*.md") if path.name != "SUMMARY.md")
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                wait_for(server, "Watching for changes")
                for _ in range(setup.rounds):
                    time.sleep(1.5)  # mdBook looks for changes once a second
                    chapter.write_text(chapter.read_text() + "\nAnother sentence.\n")
                    wait_for(server, "HTML book written")
            finally:
                server.terminate()
        first, *edits = map(float, log.read_text().split())
    times = {"First build": first, "After a prose edit": statistics.median(edits)}
    rows = [[when, f"{seconds * 1000:,.0f} ms"] for when, seconds in times.items()]
    print_table("Our book under `mdbook serve`", ["When", "In the preprocessor"], rows)


def page(setup: Setup) -> None:
    print("\n### A step in the page\n", flush=True)
    environment = os.environ | {"JOIN_DEMO_BIN": str(setup.binary)}
    subprocess.run(["node", HERE / "page.js"], env=environment, check=True)


def wait_for(server: subprocess.Popen[str], message: str) -> None:
    said = ""
    for line in server.stderr or ():
        said += line
        if message in line:
            return
        if "ERROR" in line:
            break
    sys.exit(f"mdbook serve failed:\n{said}")
