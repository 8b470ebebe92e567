"""Measure the extractor on people it was not trained on, then train it on everything and write its weights."""

import argparse
from pathlib import Path

from examples import UNSEEN_CASES, Example, own_cases, real_turns, written_cases
from fitting import fit
from measuring import Outcome, describe, judge_memories, judge_turns, run

from lored.memory.extraction.model import WEIGHTS_FILE, Model

FOLDS = 10


def cross_validate(real: list[Example], written: list[Example]) -> tuple[list[Outcome], list[Outcome]]:
    """Judge every example with weights that saw nothing of its group."""
    real_outcomes, written_outcomes = [], []
    for (real_in, real_out), (written_in, written_out) in zip(_folds(real), _folds(written), strict=True):
        model = Model(fit(real_in, written_in + own_cases()))
        real_outcomes += run(model, real_out)
        written_outcomes += run(model, written_out)
    return real_outcomes, written_outcomes


def _folds(examples: list[Example]) -> list[tuple[list[Example], list[Example]]]:
    groups = list(dict.fromkeys(example.group for example in examples))
    left_out = [set(groups[fold::FOLDS]) for fold in range(FOLDS)]
    return [([e for e in examples if e.group not in out], [e for e in examples if e.group in out]) for out in left_out]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real_turns", type=Path, help="labelled real turns, JSON Lines")
    parser.add_argument("written_cases", type=Path, help="labelled written cases, JSON Lines")
    args = parser.parse_args()
    real, written = real_turns(args.real_turns), written_cases(args.written_cases)
    real_outcomes, written_outcomes = cross_validate(real, written)
    for name, judge, outcomes in (("real", judge_turns, real_outcomes), ("written", judge_memories, written_outcomes)):
        print(f"{name}, all:", describe(judge(outcomes)))
        print(f"{name}, set aside:", describe(judge([outcome for outcome in outcomes if outcome[0].is_set_aside])))
    weights = fit(real, written + own_cases())
    for path in UNSEEN_CASES:
        print(f"{path.name}:", describe(judge_turns(run(Model(weights), own_cases(path)))))
    WEIGHTS_FILE.write_text("".join(f"{name}\t{weight}\n" for name, weight in weights.items()), encoding="utf-8")
    print(f"wrote {len(weights)} weights to {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
