"""Times `graphloupe report` beside `check` on a large module, and beside XProf's `hlo_stats` on a large profile.

The least CPU time of five runs counts. XProf runs once, and its start-up is not counted.

Usage: python scripts/measure/costs_benchmark.py target/release/graphloupe MODULE COMPILED XPLANE
"""

import sys
import time

from xprof.convert import raw_to_tool_data

from hlo_benchmark import cpu_seconds


def least(*command: str) -> float:
    return min(cpu_seconds(*command) for _ in range(5))


def main(binary: str, module: str, compiled: str, xplane: str) -> None:
    check, report = least(binary, "check", module), least(binary, "report", module)
    print(f"check: {check:.2f} s; report: {report:.2f} s, which is {report / check:.2f} times as long")
    ours = least(binary, "report", compiled, "--with", xplane, "--json")
    start = time.process_time()
    table, _ = raw_to_tool_data.xspace_to_tool_data([xplane], "hlo_stats", {"use_saved_result": False})
    print(f"report with the profile: {ours:.2f} s; XProf: {time.process_time() - start:.2f} s for {len(table)} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
