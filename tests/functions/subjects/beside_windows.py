"""A sound function in a module that imports one which cannot be loaded as on Windows."""

import needs_windows  # noqa: F401
from sound import lexical as join  # noqa: F401
