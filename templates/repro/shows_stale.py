"""A reply shows another text than its file holds."""

from __future__ import annotations

import re

from trial import Trial


def tokens(text: str) -> set[str]:
    """The lines of the case's texts are random words of this form."""
    return set(re.findall("[g-z]{14}(?![g-z])", text))


def shows_stale(trial: Trial) -> str | None:
    trial.stage()
    for step in trial.case["steps"]:
        trial.take([step], aloud=True)
        for place, request in trial.case["memories"]:
            held, shown = trial.take([["read", place], request])
            if tokens(held) != tokens(shown):
                path = trial.scene.fill(place)
                return f"{path} holds {held!r:.200}, and is shown as {shown!r:.200}."
    return None
