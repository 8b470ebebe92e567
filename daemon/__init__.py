"""Settings, the pipeline from logs to memories, the service API and its control socket."""

VERSION = "0.1.0"
