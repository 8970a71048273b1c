"""The benchmark's output: a Markdown table for each part, printed a row at a time.

A row's figures come as a dict by caller, "command" or "library". It may lack one of them.
A script has two times: its whole process, beside the command, and its loop, beside the library.
"""

COLUMNS = ("command", "library")
missed = []
_headings = []


def heading(text):
    _headings.append(text)
    print(f"\n### {text}\n")
    print("| Work | Command | Library | Beside | Must | Goal |")
    print("|---|---|---|---|---|---|", flush=True)


def row(work, cells, beside="", floor=None, figures=None):
    """Print the `cells`, and hold each caller's figure to the floor."""
    must = goal = ""
    if floor:
        must = _verdict(floor, floor.must, figures)
        goal = _verdict(floor, floor.goal, figures)
    if "missed" in must:
        missed.append(f"{_headings[-1]}: {work} ({must})")
        must = f"**{must}**"
    ours = " | ".join(cells.get(caller, "") for caller in COLUMNS)
    print(f"| {work} | {ours} | {beside} | {must} | {goal} |", flush=True)


def seconds(work, costs, floor=None):
    cells = {caller: _time_and_requests(cost) for caller, cost in costs.items()}
    figures = {caller: cost.seconds for caller, cost in costs.items()}
    row(work, cells, floor=floor, figures=figures)


def count(work, costs, field, floor=None):
    """Print one field of each cost, such as "requests"."""
    figures = {caller: getattr(cost, field) for caller, cost in costs.items()}
    cells = {caller: str(figure) for caller, figure in figures.items()}
    row(f"{work}: {field.replace('_', ' ')}", cells, floor=floor, figures=figures)


def speedup(work, ours, script_name, theirs, floor=None):
    """Print how many times as fast as a script each caller is."""
    figures = {caller: theirs[caller].seconds / ours[caller].seconds for caller in ours}
    cells = {
        caller: f"{figures[caller]:.2f}x: {_time_and_requests(cost)}"
        for caller, cost in ours.items()
    }
    their_times = " and ".join(f"{theirs[caller].seconds:.2f} s" for caller in ours)
    row(work, cells, f"{script_name}, {their_times}", floor, figures)


def server_cpu(work, ours, scripts):
    """Print what the work cost the server, beside what each script, by name, cost it."""
    cells = {caller: f"{cost.server_cpu:.2f} s" for caller, cost in ours.items()}
    beside = [f"{name}, {costs['command'].server_cpu:.2f} s" for name, costs in scripts.items()]
    row(f"{work}: the server's CPU", cells, "; ".join(beside))


def two_sizes(work, small, big):
    cells = {
        caller: f"{_time_and_requests(small[caller])}; {_time_and_requests(big[caller])}"
        for caller in small
    }
    row(work, cells)


def _time_and_requests(cost):
    return f"{cost.seconds:.2f} s, {cost.requests} req"


def _verdict(floor, limit, figures):
    if limit is None:
        return ""
    judged = [caller for caller in figures if caller in floor.callers]
    short = [caller for caller in judged if not floor.is_met(figures[caller], limit)]
    verdict = f"missed by {' and '.join(short)}" if short else "met"
    if len(judged) < len(figures):
        verdict += f" (only the {judged[0]} is held to it)"
    return f"{limit:.3g}{floor.unit}: {verdict}"
