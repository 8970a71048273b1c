"""The benchmark's output: a Markdown table, printed a row at a time."""

HEAD = "| Work | pressonce | Beside | Faster by | Must |\n|---|---|---|---|---|"
missed = []


def row(work, ours, beside="", times="", must="", holds=True):
    verdict = ""
    if must:
        verdict = f"{must}: met" if holds else f"{must}: **missed**"
    if not holds:
        missed.append(work)
    print(f"| {work} | {ours} | {beside} | {times} | {verdict} |", flush=True)


def compare(work, ours, name, theirs, must=None):
    """`must` is the least speed-up that passes."""
    times = theirs / ours
    row(
        work,
        f"{ours:.2f} s",
        f"{name}, {theirs:.2f} s",
        f"{times:.1f}x",
        f"{must}x" if must else "",
        times >= (must or 0),
    )
