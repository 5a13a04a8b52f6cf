#!/usr/bin/env python3
"""Measures the translator's time and peak memory on the benchmark's matmul. It needs no GPU and no packages."""

from __future__ import annotations

import argparse
import shutil
import statistics
import subprocess
import time
from pathlib import Path

OPTIONS = ["--kernel", "matmul", "--dtype", "fp16", "--num-warps", "8", "-D", "PRECISION='tf32'"]
OPTIONS += ["-D", "BM=128", "-D", "BN=256", "-D", "BK=64"]


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1e3


def peak_memory(command: list[str]) -> str:
    """A child's peak counts the memory of whatever forked it, so a small program has to do that, and not Python."""
    if not shutil.which("time"):
        return "not measured; install GNU time"
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return f"{int(done.stderr.split()[-1]) / 1024:.1f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to b2cu.")
    parser.add_argument("--b2cu", default="build/b2cu")
    parser.add_argument("--runs", type=int, default=50)
    settings, others = parser.parse_known_args()
    command = [settings.b2cu, str(Path(__file__).with_name("kernels.py")), *OPTIONS, *others]
    times = [milliseconds(command) for _ in range(settings.runs)]
    print(f"time: median {statistics.median(times):.1f} ms, least {min(times):.1f} ms, of {settings.runs} runs")
    print(f"peak memory: {peak_memory(command)}")


if __name__ == "__main__":
    main()
