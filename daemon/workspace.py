"""One home's settings and stores, as every part of the service shares them."""

from ..memory.model import Memory
from ..memory.recall import Visible
from ..memory.store import Store
from .exclusions import Exclusions
from .home import Home
from .indexer import Indexer
from .journal import Journal
from .projects import CHAT_PROJECTS, Projects, project_named
from .settings import Settings
from .shown import Shown


class Workspace:
    def __init__(self, home: Home, settings: Settings, *, read_only: bool = False) -> None:
        self.home = home
        self.settings = settings
        self.journal = Journal(home.journal, read_only=read_only)
        self.store = Store(settings.memory.dir or home.root / "memory", home.state, project_named)
        self.projects = Projects(self.journal, self.store)
        self.exclusions = Exclusions(settings.ingest.exclude)
        self.indexer = Indexer(home, self.journal)
        self.shown = Shown(home.state / "shown")

    def excluded_places(self) -> set[int]:
        """The places that were stored before `exclude` named them."""
        if not self.exclusions:
            return set()
        return {
            place.id
            for place in self.projects.places()
            if (self.exclusions.covers_folder(place.folder) if place.folder else place.project not in CHAT_PROJECTS)
        }

    def visibility(self) -> Visible:
        """Tells the memories that may be served from those that came out of an excluded folder."""
        if not (excluded := self.excluded_places()):
            return bool
        places = self.projects.places()
        projects = {place.project for place in places} - {place.project for place in places if place.id not in excluded}

        def is_visible(memory: Memory) -> bool:
            if memory.project in projects:
                return False
            with self.journal.reading() as db:
                origins = [
                    db.execute("SELECT place FROM messages WHERE key = ?", (s.key,)).fetchone() for s in memory.sources
                ]
            return not origins or not all(origin and origin[0] in excluded for origin in origins)

        return is_visible
