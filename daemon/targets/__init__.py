"""Where committed messages go besides this machine's own extractor. Each is off, and not loaded, unless configured."""

from ..workspace import Workspace
from .base import Target
from .outbox import Selection


def configured_targets(workspace: Workspace, selection: Selection | None = None) -> list[Target]:
    settings = workspace.settings
    selection = selection or Selection(settings.enabled_harnesses())
    targets: list[Target] = []
    if "openviking" in settings.ingest.targets:
        from .openviking import OpenViking

        targets.append(OpenViking(workspace, selection))
    if settings.llm.enabled:
        from .llm import LlmExtractor

        targets.append(LlmExtractor(workspace, selection))
    return targets
