"""MEMORY.md and Archive.md: one entry a line, under a heading that gives its scope. Other text is kept as it is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .model import Memory, kind_of
from .privacy import redact

GLOBAL_HEADINGS = ("global", "全局")
DEFAULT_KIND = "fact"

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_HEADING = re.compile(r"\ufeff? {0,3}(##?)(?!#)[ \t]*(.*)")
_BULLET = re.compile(r"\ufeff?(?P<indent>[ \t]*+)(?:[-*+•]|\d{1,4}[.)])(?:\s++|(?=[\[【]))")
_TAG = re.compile(r"[\[【]([^\[\]【】]{1,32})[\]】](?![(\[])\s*+")
_ID = re.compile(r"<!--\s?([a-zA-Z0-9]{4,16})\s?-->$")
_DETAILS = re.compile(r"(?:→|->)\s?(Lore/[^<>|\\]{1,200}\.md)$", re.IGNORECASE)
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_YAML_KEY = re.compile(r"[\w-]++:")
_BLOCK_ENDS = {"```": "```", "~~~": "~~~", "<!--": "-->"}
# Text that would otherwise be read as our own markup.
_ESCAPES = {"<!--": "<\\!--", " Lore/": " Lore\\/", "→Lore/": "→Lore\\/", ">Lore/": ">Lore\\/"}


@dataclass(slots=True, eq=False)
class Entry:
    line: str
    heading: str | None
    """The project that its heading stands for, or None for global."""
    text: str
    """As written, escapes included."""
    kind: str | None
    details: str | None
    id: str | None

    def shows(self, text: str) -> bool:
        """A secret typed into the file stays there, though the memory has it redacted."""
        return self.text in (text, escape(text)) or ("<redacted>" in text and self.plain_text() == text)

    def plain_text(self) -> str:
        return redact(unescape(self.text))

    def identify(self, id: str) -> None:
        """Give the entry its id. A bullet with no tag may be a person's prose, so its bytes stay as they are."""
        if id != self.id and (self.kind or self.id):
            body = self.line.rstrip()
            ending = self.line[len(self.line.rstrip("\r\n")) :]
            self.line = f"{_ID.sub('', body).rstrip()} <!-- {id} -->{ending}"
        self.id = id


@dataclass(slots=True, eq=False)
class Section:
    heading: str | None
    """The project, or None for global."""
    lines: list[str | Entry] = field(default_factory=list[str | Entry])
    titled: bool = False
    """It opens with a second-level heading."""


class Document:
    def __init__(self, text: str) -> None:
        lines = _LINE.findall(text)
        self._newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        self._sections = [Section(None)]
        verbatim = _verbatim_lines(lines)
        for number, line in enumerate(lines):
            if number not in verbatim and (heading := _HEADING.match(line)):
                titled, name = heading[1] == "##", heading[2].strip().strip("`")
                project = name if titled and name and name.lower() not in GLOBAL_HEADINGS else None
                self._sections.append(Section(project, [line], titled))
            else:
                section = self._sections[-1]
                section.lines.append((number not in verbatim and _parse_entry(line, section.heading)) or line)

    def __str__(self) -> str:
        # Not through _raw: a call for each line would be a fifth of a write.
        return "".join([each if isinstance(each, str) else each.line for s in self._sections for each in s.lines])

    def entries(self) -> Iterator[Entry]:
        return (line for section in self._sections for line in section.lines if isinstance(line, Entry))

    def show(self, wanted: Mapping[str, Memory | None]) -> None:
        """Make the entry of each id show its memory, or go if it has none. No other line changes."""
        missing = {id: memory for id, memory in wanted.items() if memory}
        emptied: list[Section] = []
        for section in self._sections:
            stale: set[Entry] = set()
            for entry in [line for line in section.lines if isinstance(line, Entry) and line.id in wanted]:
                memory = wanted[entry.id or ""]
                if memory and _agrees(entry, memory):
                    missing.pop(memory.id, None)
                else:
                    stale.add(entry)
            if stale:
                section.lines = [line for line in section.lines if line not in stale]
                emptied.append(section)
        by_project: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for memory in missing.values():
            by_project[memory.project].append(self._render(memory))
        for project, entries in by_project.items():
            self._insert(self._section_for(project), entries)
        bare = [s for s in emptied if s.titled and not any(_raw(line).strip() for line in s.lines[1:])]
        self._sections = [section for section in self._sections if section not in bare]

    def _render(self, memory: Memory) -> Entry:
        text = escape(memory.text)
        pointer = f" → {memory.details}" if memory.details else ""
        line = f"- [{memory.kind}] {text}{pointer} <!-- {memory.id} -->{self._newline}"
        return Entry(line, memory.project, text, memory.kind, memory.details, memory.id)

    def _section_for(self, project: str | None) -> Section:
        titled = [(index, section) for index, section in enumerate(self._sections) if section.titled]
        for _, section in titled:
            if section.heading == project:
                return section
        index = next((index for index, s in titled if (s.heading or "") > (project or "")), len(self._sections))
        self._end_line(self._sections[index - 1].lines)
        section = Section(project, [f"## {project or 'Global'}{self._newline}", self._newline], titled=True)
        self._sections.insert(index, section)
        return section

    def _insert(self, section: Section, entries: list[Entry]) -> None:
        """Merge in by kind and text, so that every machine writes the same file."""
        entries.sort(key=_order, reverse=True)
        end = 1 + max(index for index, line in enumerate(section.lines) if _raw(line).strip())
        merged: list[str | Entry] = []
        for line in section.lines[:end]:
            while entries and isinstance(line, Entry) and line.kind and _order(entries[-1]) < _order(line):
                merged.append(entries.pop())
            merged.append(line)
        if entries:
            self._end_line(merged)
        section.lines[:end] = [*merged, *reversed(entries)]

    def _end_line(self, lines: list[str | Entry]) -> None:
        if lines and not _raw(last := lines[-1]).endswith(("\n", "\r")):
            if isinstance(last, Entry):
                last.line += self._newline
            else:
                lines[-1] = last + self._newline


def escape(text: str) -> str:
    for plain, escaped in _ESCAPES.items():
        text = text.replace(plain, escaped)
    return text


def unescape(text: str) -> str:
    for plain, escaped in _ESCAPES.items():
        text = text.replace(escaped, plain)
    return text


def has_conflict_markers(text: str) -> bool:
    return ("<<<<<<<" in text or ">>>>>>>" in text) and bool(_CONFLICT_MARKER.search(text))


def _parse_entry(line: str, heading: str | None) -> Entry | None:
    if not (bullet := _BULLET.match(line)):
        return None
    text = line[bullet.end() :].rstrip()
    kind = details = id = None
    if tag := _TAG.match(text):
        if tag[1] in (" ", "x", "X"):
            return None
        kind, text = kind_of(tag[1]), text[tag.end() :]
    if found := _ID.search(text, max(0, len(text) - 32)):
        id, text = found[1].lower(), text[: found.start()].rstrip()
    if found := _DETAILS.search(text, max(0, len(text) - 220)):
        details, text = found[1], text[: found.start()].rstrip()
    # An indented bullet with neither tag nor id is a note on the line above; "* * *" is a rule.
    is_prose = not (kind or id) and (len(bullet["indent"].expandtabs()) > 1 or not text.strip("-* "))
    return None if is_prose or not text else Entry(line, heading, text, kind, details, id)


def _verbatim_lines(lines: list[str]) -> set[int]:
    """Front matter, code fences and comments. One left open hides nothing, or it would swallow what we add."""
    inside = set(range(_front_matter_end(lines)))
    start, end = 0, None
    for number, line in enumerate(lines):
        if end is None:
            if line.startswith(("```", "~~~", "<!--")):
                opening = line[:4] if line[0] == "<" else line[:3]
                if _BLOCK_ENDS[opening] not in line[len(opening) :].lstrip("`~"):
                    start, end = number, _BLOCK_ENDS[opening]
        elif line.startswith(end) or (end == "-->" and end in line and "<!--" not in line):
            inside.update(range(start, number + 1))
            end = None
    return inside


def _front_matter_end(lines: list[str]) -> int:
    """Note-taking programs open a file with YAML, whose lists look like bullets."""
    if len(lines) < 3 or lines[0].lstrip("\ufeff").rstrip() != "---" or not _YAML_KEY.match(lines[1]):
        return 0
    for number, line in enumerate(lines[1:], 1):
        if line.rstrip() == "---":
            return number
        if line.startswith("##") or "<!--" in line:
            break
    return 0


def _agrees(entry: Entry, memory: Memory) -> bool:
    labels = entry.heading, entry.kind or memory.kind, entry.details
    return labels == (memory.project, memory.kind, memory.details) and entry.shows(memory.text)


def _order(entry: Entry) -> tuple[str, str]:
    return entry.kind or "", entry.text


def _raw(line: str | Entry) -> str:
    return line if isinstance(line, str) else line.line
