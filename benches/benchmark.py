"""The benchmark's command line."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numeric_jobs
from harness import Timing

JOBS: dict[str, Callable[[], Timing]] = {
    "sinc-front": numeric_jobs.sinc_front,
    "predict": numeric_jobs.predict,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run", description="Time rbfront beside its peers.")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the seconds to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no job {', '.join(sorted(unknown))}; the jobs are {', '.join(JOBS)}")
    results = {}
    for job in arguments.jobs or JOBS:
        timing = JOBS[job]()
        results[job] = asdict(timing)
        ratio = timing.peer_seconds / timing.seconds
        print(f"{job:<12} rbfront {timing.seconds:8.4f} s   peer {timing.peer_seconds:8.4f} s   {ratio:6.2f}× as fast")
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
