"""Prints one Markdown table of the installed lored's speed, each figure beside its yardstick from the same run."""

import argparse
import tempfile
from pathlib import Path

import backfills
import commands
import doors
import idle
from timing import Corpus

import adapters

SECTIONS = {
    "backfill": backfills.default_corpus,
    "large": backfills.large_corpora,
    "rerun": backfills.nothing_new,
    "doors": doors.with_much_stored,
    "idle": idle.idle_daemon,
    "commands": commands.every_command,
    "adapters": lambda corpus: adapters.measure(corpus.folder),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--seed", type=int, default=7, help="tuning used 0")
    parser.add_argument("--corpus-tool", type=Path, default=Path("../shared/tools/make_corpus.py"))
    args = parser.parse_args()
    if unknown := set(args.sections) - SECTIONS.keys():
        parser.error(f"unknown section {min(unknown)}")
    if not args.corpus_tool.exists():
        parser.error(f"{args.corpus_tool} is missing. It holds third-party text, so it is kept outside the project")
    print("| Work | lored | Yardstick |\n|---|---|---|")
    for name in args.sections or SECTIONS:
        with tempfile.TemporaryDirectory(prefix="lored") as folder:
            for row in SECTIONS[name](Corpus(args.corpus_tool, args.seed, Path(folder))):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
