"""A function gives the very answer that was found at fault."""

from __future__ import annotations

from scene import Untested
from trial import Trial


def answers_alike(trial: Trial) -> str | None:
    """The harm is in what a caller or Windows makes of the answer, so that is only compared."""
    trial.stage()
    reply, wrong = "".join(trial.run()), trial.scene.fill(trial.case["answer"])
    is_alike = reply == wrong or wrong == reply.partition(":")[0] == "refuses"
    if not is_alike and wrong != "refuses" and reply.startswith("accepts"):
        raise Untested("the function gives another answer now, which this script cannot judge")
    return trial.scene.fill(trial.case["seen"]) if is_alike else None
