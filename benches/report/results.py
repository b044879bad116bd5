"""What one run of the benchmarks measured."""

import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple


class Ratio(NamedTuple):
    """The median of the rounds' own ratios, and the bounds of their middle half."""

    value: float
    low: float
    high: float


class Results:
    def __init__(self, folder: Path) -> None:
        self._times: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
        for file in folder.glob("*/*/*/new/benchmark.json"):
            name = json.loads(file.read_text())
            estimates = json.loads(file.with_name("estimates.json").read_text())
            rounds = self._times[name["group_id"], name["function_id"]]
            rounds[int(name["value_str"])] = estimates["median"]["point_estimate"]
        peaks = re.findall(r"^peak KiB: (.+)/(.+): (\d+)$", (folder / "log").read_text(), re.M)
        self._peaks = {(work, side): int(kib) / 1024 for work, side, kib in peaks}

    def rounds(self, work: str, side: str) -> list[float]:
        if (work, side) not in self._times:
            raise LookupError(f"the run has no result for {work}/{side}")
        return [time for _, time in sorted(self._times[work, side].items())]

    def nanoseconds(self, work: str, side: str) -> float:
        return median(self.rounds(work, side))

    def ratio(self, work: str, numerator: str, denominator: str) -> Ratio:
        pairs = zip(self.rounds(work, numerator), self.rounds(work, denominator), strict=True)
        ratios = [above / below for above, below in pairs]
        low, middle, high = quantiles(ratios) if len(ratios) > 1 else ratios * 3
        return Ratio(middle, low, high)

    def peak_mib(self, work: str, side: str) -> float:
        return self._peaks[work, side]

    def works(self, prefix: str) -> list[str]:
        return sorted({work for work, _ in self._times if work.startswith(prefix)})
