import random

import pytest

from lored.memory.merge.text import merge_text


def merged(*versions):
    """The versions and the result have `|` for a line's end."""
    return merge_text(*(each.replace("|", "\n").encode() for each in versions)).decode().replace("\n", "|")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("a|b|c|", "A|b|c|", "a|b|C|", "A|b|C|"),
        ("a|b|", "A|b|", "a|B|", "A|B|"),
        ("a|b|c|", "a|x|c|", "a|y|c|", "a|x|y|c|"),
        ("a|b|c|", "a|c|", "a|y|c|", "a|y|c|"),
        ("a|b|c|", "c|a|b|", "a|x|b|c|", "c|a|x|b|"),
        ("a", "a|x", "a|y", "a|x|y|"),
        ("", "# T||a|", "# T||b|", "# T||a|b|"),
        ("a|", "a|one|```sh|x|```|", "a|two|```sh|y|```|", "a|one|```sh|x|```|two|```sh|y|```|"),
        ("## A|a|", "## A|a|## B|b|", "## A|a|x|", "## A|a|x|## B|b|"),
        ("## A|a|## B|b|", "## A|a|", "## A|a|## B|b|x|", "## A|a|## B|x|"),
        ("## A|a|## B|b|", "## A|a|", "## A|x|## B|b|", "## A|x|"),
        ("a\r|b\r|", "\ufeffa\r|b\r|x\r|", "y|a|b|", "\ufeffy\r|a\r|b\r|x\r|"),
    ],
)
def test_changes_from_both_sides_are_kept(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == expected


@pytest.mark.parametrize("seed", range(3))
def test_no_added_line_is_lost_or_changes_heading_and_no_deleted_line_returns(seed):
    chance = random.Random(seed)

    def changed(lines, name):
        lines = [line for line in lines if line.startswith(b"#") or chance.random() < 0.8]
        for number in range(chance.randrange(8)):
            lines.insert(chance.randint(0, len(lines)), chance.choice([b"", b"```", b"%b%d" % (name, number)]))
        return [*lines, b"## " + name, name] if chance.random() < 0.5 else lines

    def placed(lines):
        heading = None
        for line in lines:
            if line.startswith(b"#"):
                heading = line
            elif line.isalnum():
                yield heading, line

    for _ in range(300):
        base = changed([b"## one", b"## two"], b"base")
        versions = base, changed(base, b"ours"), changed(base, b"theirs")
        old, ours, theirs = (set(placed(lines)) for lines in versions)
        result = merge_text(*(b"".join(line + b"\n" for line in lines) for lines in versions))
        assert sorted(placed(result.splitlines()), key=str) == sorted((ours & theirs) | (ours | theirs) - old, key=str)
