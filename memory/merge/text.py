"""A three-way merge of text that never conflicts: where both sides changed the same lines, both versions stay."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain

Lines = list[bytes]
_Heading = tuple[bytes, int]
"""A heading's line, and how often the file had it before."""

_BOM = b"\xef\xbb\xbf"
_HEADING = re.compile(rb" {0,3}##?(?!#)")
_FILLER = re.compile(rb"\s*+(?:```|~~~|[-*_=<>!|:\s]*+$)")


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Every line stays under its heading. If both sides changed, the result has our line endings."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    sides = _sections(base), _sections(ours), _sections(theirs)
    in_base, in_ours, in_theirs = sides
    bodies = {each: _merge_lines(*(side.get(each, []) for side in sides)) for each in in_ours | in_theirs}
    # A heading that one side removed returns if the other side wrote under it.
    removed = in_base.keys() - (in_ours.keys() & in_theirs.keys())
    needed = {heading for heading in removed if any(map(bytes.strip, bodies.get(heading, ())))}
    labels = {b"%b %d" % heading: heading for heading in chain(*sides)}
    orders = ([b"%b %d" % each for each in side] for side in ([h for h in in_base if h not in needed], *sides[1:]))
    headings = dict.fromkeys(labels[label] for label in _merge_lines(*orders))
    headings |= dict.fromkeys(heading for heading in bodies if heading in needed or heading not in removed)
    lines = [line for each in headings if each in bodies for line in ([each[0]] if each[0] else []) + bodies[each]]
    newline = b"\r\n" if b"\r\n" in ours else b"\n"
    return (_BOM if ours.startswith(_BOM) else b"") + b"".join(line + newline for line in lines)


def _sections(text: bytes) -> dict[_Heading, Lines]:
    body: Lines = []
    sections, seen = {(b"", 0): body}, Counter[bytes]()
    for line in text.removeprefix(_BOM).splitlines():
        if _HEADING.match(line):
            body = sections[line, seen[line]] = []
            seen[line] += 1
        else:
            body.append(line)
    return sections


def _merge_lines(base: Lines, ours: Lines, theirs: Lines) -> Lines:
    merged: Lines = []
    for old, mine, other in _stretches(base, ours, theirs):
        if other in (old, mine):
            merged += mine
        elif mine == old:
            merged += other
        else:
            for one, two in _stretches(_without_deleted(mine, old, other), _without_deleted(other, old, mine)):
                merged += _both(one, two)
    return merged


def _stretches(*versions: Lines) -> Iterator[list[Lines]]:
    """Cut the versions at the lines that each has once and in the same order. Such a line is a stretch of its own."""
    if all(version == versions[0] for version in versions):
        yield list(versions)
        return
    places = [_unique_places(version) for version in versions]
    anchors = [line for line in places[0] if all(line in each for each in places)]
    for each in places[1:]:
        anchors = _longest_in_order(anchors, each)
    starts = [0] * len(versions)
    for anchor in anchors:
        ends = [each[anchor] for each in places]
        yield [version[start:end] for version, start, end in zip(versions, starts, ends, strict=True)]
        yield [[anchor]] * len(versions)
        starts = [end + 1 for end in ends]
    yield [version[start:] for version, start in zip(versions, starts, strict=True)]


def _unique_places(lines: Lines) -> dict[bytes, int]:
    """Blank lines, rules and code fences say nothing about place, even if there is only one."""
    counts = Counter(lines)
    return {line: place for place, line in enumerate(lines) if counts[line] == 1 and not _FILLER.match(line)}


def _longest_in_order(lines: Lines, places: dict[bytes, int]) -> Lines:
    """The longest selection of `lines` whose places rise, by patience sorting."""
    tops: Lines = []
    previous: dict[bytes, bytes | None] = {}
    for line in lines:
        pile = bisect_left(tops, places[line], key=places.__getitem__)
        previous[line] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [line]
    longest = tops[-1:]
    while longest and (earlier := previous[longest[-1]]) is not None:
        longest.append(earlier)
    return longest[::-1]


def _without_deleted(lines: Lines, base: Lines, other: Lines) -> Lines:
    """`lines` less what `other` deleted from `base`. A line that was changed there counts as deleted."""
    deleted = (Counter(base) & Counter(lines)) - Counter(other)
    kept: Lines = []
    for line in lines:
        if deleted[line]:
            deleted[line] -= 1
        else:
            kept.append(line)
    return kept


def _both(one: Lines, two: Lines) -> Lines:
    for whole, part in ((one, two), (two, one)):
        remaining = iter(whole)
        if all(line in remaining for line in part):
            return whole
    # A blank line that both have at the start or the end is one line, or merges would pile them up.
    return (one[:-1] if one[-1] == two[-1] == b"" else one) + (two[1:] if one[0] == two[0] == b"" else two)
