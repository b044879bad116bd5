"""How a figure reads."""

from math import floor, log10


def number(value: float, digits: int = 3) -> str:
    """Keeps `digits` significant digits: 1,230, 12.3, 0.0123."""
    value = float(f"{value:.{digits}g}")
    return f"{value:,.{max(0, digits - 1 - floor(log10(value)))}f}"


def factor(value: float) -> str:
    return f"{number(value)}\N{MULTIPLICATION SIGN}"


def duration(nanoseconds: float) -> str:
    for unit, size in ("s", 1e9), ("ms", 1e6), ("µs", 1e3):
        if nanoseconds >= size * 0.9995:
            return f"{number(nanoseconds / size)} {unit}"
    return f"{number(nanoseconds)} ns"
