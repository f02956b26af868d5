"""Run the named comparisons, or all of them, and print their results as a Markdown table."""

import argparse
import sys
import traceback
from pathlib import Path

from benchmarks.isolation import run_isolated
from benchmarks.measure import CORES
from benchmarks.report import BenchmarkError, hardware, markdown, note

COMPARISONS = [
    file.stem
    for file in sorted(Path(__file__).parent.glob("*.py"))
    if "\ndef compare(" in file.read_text()
]


def main() -> int:
    """Return 1 if a comparison failed. A missed target is a result, not a failure."""
    arguments = parse_arguments()
    rows, failed = [], False
    for name in arguments.names or COMPARISONS:
        note(name)
        try:
            rows += run_isolated(name, arguments.repeats)
        except Exception as error:  # the other comparisons are still worth having
            if not isinstance(error, BenchmarkError):
                traceback.print_exc()
            note(f"error: {name}: {error}")
            failed = True
    if rows:
        print(markdown(rows), end="\n\n")
        print(f"Medians of {arguments.repeats} on {hardware(CORES)}.")
    return int(failed)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(COMPARISONS))
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each side (3)")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(COMPARISONS)):
        parser.error(f"no comparison {', '.join(unknown)}; choose from {', '.join(COMPARISONS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


if __name__ == "__main__":
    sys.exit(main())
