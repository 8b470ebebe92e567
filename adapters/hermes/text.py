"""Finds what a person or the model really said in the text of a Hermes turn."""

import re

from ..base import Role

_MACHINE_TURNS = (
    "[System:",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[IMPORTANT: You are running as a scheduled cron job",
    "[ASYNC DELEGATION",
    "[Continuing toward your standing goal]",
    "[Your active task list",
    "[Session was just handed off",
    "Continue from the compressed conversation context above.",
    "You've reached the maximum number of tool-calling iterations allowed.",
    "You just executed tool calls but returned an empty response.",
)
_LOADED_SKILL = '[IMPORTANT: The "'  # Nothing marks where it ends and the person begins.
_SILENCE = ("[SILENT]", "NO_REPLY")
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:")
_QUOTES = ('[Replying to: "', '[Replying to your previous message: "')
_NOTES = (
    "[System note:",
    "[Note: model was just switched",
    "[The user sent",
    "[The user attached",
    "[If you need a closer look",
    "[Triggering message id:",
    "[Voice channel now:",
    "[Voice input —",
)
_ATTACHED = r"\n\n--- (?:Context Warnings|Attached Context) ---\n"
_AFTER_HISTORY = "\n[New message]\n"
_SKILL = '[IMPORTANT: The user has invoked the "'
_SKILL_INSTRUCTION = "alongside the skill invocation: "
_BUNDLED_SKILL = "\n\n[Loaded as part of the "
_NOTE_END = r"\](?:\n|\Z)|\.\] "
_NAME = r"\[([^\[\]\n]{1,100})\] "
_NAME_AND_ID = r"\[([^\n]{1,100}?)\|([^\s|\]]{1,100})\]\n"

INTERRUPTION_END = "\n[/OUT-OF-BAND USER MESSAGE]"


def said(role: Role, text: str) -> str:
    """`text` without summaries and wrappers, but with any speaker label. Empty if nobody said it."""
    text = _outside_summary(text.strip()).strip()
    if role == "assistant":
        return "" if text in _SILENCE else text
    text = _after_notes(text)
    _, found, message = text.partition(_AFTER_HISTORY)
    return _after_notes(message) if found and text.startswith("[") else text


def typed(text: str) -> str:
    """The person's own part of a user turn that has lost its wrappers and its speaker label."""
    if text.startswith(_SKILL):
        header, is_bundle, _ = text.partition(_BUNDLED_SKILL)
        if is_bundle:
            return header.partition("\nUser instruction: ")[2]
        _, found, instruction = text.rpartition(_SKILL_INSTRUCTION)
        return instruction.partition("\n\n[Runtime note:")[0] if found else ""
    if is_machine_turn(text) or text.startswith(_LOADED_SKILL):
        return ""
    # What follows is the contents of the files and pages that the turn names with `@`.
    return re.split(_ATTACHED, text, maxsplit=1)[0]


def is_machine_turn(text: str) -> bool:
    return text.startswith(_MACHINE_TURNS)


def split_speaker(text: str) -> tuple[str | None, str | None, str]:
    """The name, id and words of a turn in a shared session."""
    if label := re.match(_NAME_AND_ID, text):
        words = text[label.end() :]
        # Anyone can type a label into a message that is then quoted in front of theirs. Two labels prove nothing.
        return label[1], None if re.search(f"(?m)^{_NAME_AND_ID}", words) else label[2], words
    if not text.startswith((_SKILL, _LOADED_SKILL, *_MACHINE_TURNS)) and (label := re.match(_NAME, text)):
        return label[1], None, text[label.end() :]
    return None, None, text


def interruption(tool_output: str) -> str:
    """What a person said while a tool ran, which Hermes appends to its output."""
    if not tool_output.endswith(INTERRUPTION_END):
        return ""
    _, found, marked = tool_output.removesuffix(INTERRUPTION_END).rpartition("[OUT-OF-BAND USER MESSAGE")
    return marked.partition("]")[2].strip() if found else ""


def _outside_summary(text: str) -> str:
    """A summary may be fused with a real turn, before it or after it."""
    if text.startswith("[PRIOR CONTEXT"):
        return text.partition("\n")[2].partition("[END OF PRIOR CONTEXT")[0]
    if text.startswith(_SUMMARIES):
        return text.partition("\n--- END OF CONTEXT SUMMARY")[2].partition("\n")[2]
    return text


def _after_notes(text: str) -> str:
    start = 0
    while text.startswith(_QUOTES + _NOTES, start):
        ending = '"]\n\n' if text.startswith(_QUOTES, start) else _NOTE_END
        if not (end := re.compile(rf"(?:{ending})\s*+").search(text, start)):
            break
        start = end.end()
    return text[start:]
