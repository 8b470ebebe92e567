"""Counts what the extractor gets right, before the store promotes or merges anything."""

from collections import defaultdict

from examples import Example

from lored.memory.extraction import Proposal
from lored.memory.extraction.extractor import extract_with
from lored.memory.extraction.model import Model

Outcome = tuple[Example, list[Proposal]]
Figures = dict[str, list[bool]]


def run(model: Model, examples: list[Example]) -> list[Outcome]:
    return [(example, _proposals(model, example)) for example in examples]


def judge_turns(outcomes: list[Outcome]) -> Figures:
    """Turn by turn. A turn labelled "maybe" is not junk, and is not missed either."""
    figures = defaultdict(list)
    for example, proposals in outcomes:
        strengths = {proposal.strength for proposal in proposals}
        if "stated" in strengths:
            figures["precision"].append(example.label != "no")
        elif "likely" in strengths:
            figures["precision of likely"].append(example.label != "no")
        if example.label == "yes":
            figures["recall"].append("stated" in strengths)
            figures["recall with candidates"].append(bool(strengths))
        elif example.label == "no":
            figures["rest ignored"].append(not strengths)
    return figures


def judge_memories(outcomes: list[Outcome]) -> Figures:
    """Memory by memory."""
    figures = defaultdict(list)
    for example, proposals in outcomes:
        parts = [part for gold in example.golds for part in gold.parts]
        figures["precision"] += [any(_holds(p, part) for part in parts) for p in proposals if p.strength == "stated"]
        for gold in example.golds:
            whole = [proposal for proposal in proposals if all(_holds(proposal, part) for part in gold.parts)]
            figures["recall"].append(any(proposal.strength == "stated" for proposal in whole))
            figures["recall with candidates"].append(bool(whole))
            if not gold.is_global:
                figures["kept in project"] += [not proposal.is_global for proposal in whole]
    return figures


def describe(figures: Figures) -> str:
    shares = (f"{name} {sum(hits) / len(hits):.2f} ({sum(hits)}/{len(hits)})" for name, hits in figures.items() if hits)
    return ", ".join(sorted(shares))


def _proposals(model: Model, example: Example) -> list[Proposal]:
    turns = example.turns
    found = (extract_with(model, turn.text, turns[:n]) for n, turn in enumerate(turns) if turn.role == "user")
    return [proposal for proposals in found for proposal in proposals]


def _holds(proposal: Proposal, part: str) -> bool:
    return part.casefold() in proposal.text.casefold()
