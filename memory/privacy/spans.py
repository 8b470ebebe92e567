"""What every detector shares: the span it reports, and patterns that compile on first use."""

import re
from collections.abc import Callable
from functools import cache

REDACTED = "<redacted>"

Span = tuple[int, int, str]
"""Start, end, and the kind of secret between them."""

# Most processes meet few of the patterns, and compiling them all costs more than most commands do.
compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
