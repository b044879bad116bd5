"""The tables of docs/performance.md, each under the name of its marker."""

from collections.abc import Callable, Iterable, Sequence

from .results import Ratio, Results
from .units import duration, factor, number

OURS = "pathwarden"
COMMANDS = ("view", "create", "str_replace", "insert", "rename", "delete")
TIMES = "\N{MULTIPLICATION SIGN}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def times(results: Results, work: str, *sides: str) -> list[str]:
    return [duration(results.nanoseconds(work, side)) for side in sides]


def spread(ratio: Ratio) -> str:
    return f"**{factor(ratio.value)}** ({number(ratio.low)} to {number(ratio.high)})"


def verdict(goal: str, is_met: bool) -> str:
    return f"{goal}: {'met' if is_met else '**missed**'}"


def at_least(goal: float, ratio: Ratio) -> list[str]:
    return [spread(ratio), verdict(f"≥ {goal:,}{TIMES}", ratio.value >= goal)]


def at_most(goal: float, ratio: Ratio) -> list[str]:
    return [spread(ratio), verdict(f"≤ {goal:,}{TIMES}", ratio.value <= goal)]


def validation(results: Results) -> str:
    sides = (OURS, "path-clean", "gix-validate", "recipe")

    def row(label: str, work: str, goal: float) -> list[str]:
        ratio = results.ratio(work, "path-clean", OURS)
        return [label, *times(results, work, *sides), *at_least(goal, ratio)]

    rows = [
        row("ASCII", "validate ascii", 15),
        row("CJK", "validate cjk", 4),
        row("With a harmless `%`", "validate percent", 1.5),
        row("With `%` in several names", "validate percent throughout", 1.5),
        row("With an emoji", "validate emoji", 1),
        row("Arabic, Thai, Devanagari and others", "validate scripts", 1),
        row("With a `~`", "validate tilde", 1),
    ]
    return table(["Paths", *sides, "Speed against path-clean", "Goal"], rows)


def share(results: Results) -> str:
    percent = 100 * results.ratio("share", "validation", "view").value
    row = ["`view` of 200 bytes", *times(results, "share", "view"), f"**{number(percent, 2)}%**"]
    header = ["Command", "Time", "Validation's share", "Goal"]
    return table(header, [[*row, verdict("≤ 1%", percent <= 1)]])


def hostile(results: Results) -> str:
    works = sorted(results.works("hostile "), key=lambda work: -results.nanoseconds(work, "large"))
    rows = [
        [
            work.removeprefix("hostile "),
            *times(results, work, "small", "large"),
            spread(results.ratio(work, "large", "small")),
        ]
        for work in works
    ]
    return table(["Shape", "Names of 25 bytes", "Names of 250 bytes", "Growth"], rows)


def opening(results: Results) -> str:
    sides = (OURS, "plain", "plain and fstat", "cap-std", "canonicalize")

    def row(depth: int) -> list[str]:
        work = f"open {depth}"
        unchecked = spread(results.ratio(work, OURS, "plain"))
        ratio = results.ratio(work, OURS, "plain and fstat")
        return [str(depth), *times(results, work, *sides), unchecked, *at_most(1.1, ratio)]

    header = ["Depth", *sides, "Against plain", "Against plain and fstat", "Goal"]
    return table(header, map(row, (1, 3, 8)))


def sdk(results: Results) -> str:
    def row(label: str, work: str, goal: float) -> list[str]:
        ratio = results.ratio(work, "sdk", OURS)
        return [label, *times(results, work, OURS, "sdk"), *at_least(goal, ratio)]

    rows = [
        row("`view` of 2 KB, one file", "view one", 5),
        row("The same, on one core", "view one pinned", 5),
        row("`view` of 2 KB, 10,000 files in turn", "view many", 5),
        row("The same, on one core", "view many pinned", 5),
        row("A listing of 200 files", "listing", 3),
        row("Lines 1 to 10 of 50 MB", "head", 1000),
        ["A ping, which does nothing", *times(results, "ping", OURS), "", "", ""],
    ]
    return table(["Request", OURS, "SDK", "Faster", "Goal"], rows)


def memory(results: Results) -> str:
    ours, theirs = (results.peak_mib("head", side) for side in (OURS, "sdk"))
    row = ["Lines 1 to 10 of 50 MB", f"**{number(ours, 2)} MiB**", f"{number(theirs)} MiB"]
    return table(["Peak memory", OURS, "SDK", "Goal"], [[*row, verdict("< 16 MiB", ours < 16)]])


def writing(results: Results) -> str:
    def row(work: str) -> list[str]:
        ratio = results.ratio(work, OURS, "bare")
        return [f"`{work}`", *times(results, work, OURS, "bare"), *at_most(1.2, ratio)]

    header = ["Command", OURS, "Bare durable write", "Cost", "Goal"]
    return table(header, map(row, ("create", "str_replace")))


def store_growth(results: Results) -> str:
    settings = ("files", "files+quota", "sqlite", "sqlite+quota")

    def cell(work: str) -> str:
        growth = factor(results.ratio(work, "large", "small").value)
        return f"{duration(results.nanoseconds(work, 'large'))} ({growth})"

    rows = [
        [f"`{command}`", *(cell(f"grow {setting} {command}") for setting in settings)]
        for command in COMMANDS
    ]
    refusals = [cell(f"grow {each} refusal") if "quota" in each else "" for each in settings]
    header = ["Command", "Files", "Files, quota", "SQLite", "SQLite, quota"]
    return table(header, [*rows, ["Refused by the quota", *refusals]])


def file_growth(results: Results) -> str:
    def row(command: str) -> list[str]:
        work = f"grow bytes {command}"
        ratio = results.ratio(work, "large", "small")
        return [f"`{command}`", *times(results, work, "small", "large"), spread(ratio)]

    return table(["Command", "0.4 MiB", "4 MiB", "Growth"], map(row, COMMANDS))


TABLES: dict[str, Callable[[Results], str]] = {
    make.__name__: make
    for make in (
        *(validation, share, hostile, opening, sdk, memory, writing),
        *(store_growth, file_growth),
    )
}
