"""The benchmark's command line."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import ablation_job
import arena_job
import device_job
import erbf_job
import fit_job
import front_jobs
import kernel_jobs
import numeric_jobs
import outside_job
import python_job
import scale_jobs
import suggest_job
from harness import Timing

JOBS: dict[str, Callable[[], Timing | dict[str, float]]] = {
    "sinc-front": front_jobs.sinc_front,
    "table-front": front_jobs.table_front,
    "tune": numeric_jobs.tune,
    "gradient": numeric_jobs.gradient,
    "predict": numeric_jobs.predict,
    "fit": erbf_job.fit,
    "product": numeric_jobs.product,
    **scale_jobs.JOBS,
    "lab-restart": kernel_jobs.restart,
    "lab-plot": kernel_jobs.first_plot,
    "lab-cell": kernel_jobs.cell,
    "lab-fit": kernel_jobs.heavy_fit,
    "python-fit": python_job.fit,
    "python-predict": python_job.predict,
    "devices": device_job.devices,
    "picture": device_job.picture,
    "regret": suggest_job.regrets,
    "suggest": suggest_job.speed,
    "design": suggest_job.spacing,
    "accuracy": fit_job.accuracy,
    "classes": fit_job.classes,
    "outside": outside_job.numbers,
    "outside-classes": outside_job.classes,
    "arena": arena_job.arena,
    "ablation": ablation_job.ablation,
}
TABLES = ("RBFRONT_TABLES", fit_job.FOLDER)
FOLDERS = {"fit": TABLES, "accuracy": TABLES, "classes": ("RBFRONT_PROBEN1", fit_job.PROBEN1)}
OUTSIDE = ("RBFRONT_BENCHMARK", outside_job.FOLDER)
FOLDERS |= dict.fromkeys(("outside", "outside-classes", "devices", "picture"), OUTSIDE)
FOLDERS |= dict.fromkeys(("arena", "ablation"), ("RBFRONT_ARENA", arena_job.FOLDER))


def describe(outcome: Timing | dict[str, float]) -> str:
    if not isinstance(outcome, Timing):
        return "   ".join(f"{name} {value:.4g}" for name, value in outcome.items())
    speed = outcome.peer_seconds / outcome.seconds
    ratio = f"{speed:.2f}× as fast" if speed >= 1 else f"{1 / speed:.2f}× as long"
    return f"rbfront {outcome.seconds:8.4f} s   peer {outcome.peer_seconds:8.4f} s   {ratio}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run", description="Time rbfront beside its peers.")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the seconds to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no job {', '.join(sorted(unknown))}; the jobs are {', '.join(JOBS)}")
    results = {}
    for job in arguments.jobs or JOBS:
        if job in FOLDERS and not FOLDERS[job][1].is_dir():
            print(f"{job:<12} skipped: {FOLDERS[job][0]} does not name the folder of its data")
            continue
        outcome = JOBS[job]()
        results[job] = asdict(outcome) if isinstance(outcome, Timing) else outcome
        print(f"{job:<12} {describe(outcome)}", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
