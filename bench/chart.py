"""The chart in the docs."""

from html import escape

_LEFT, _WIDTH, _ROW = 220, 400, 30


def bar_chart(title, bars):
    longest = max(bars.values())
    marks = []
    for n, (name, value) in enumerate(sorted(bars.items(), key=lambda bar: bar[1])):
        y = 45 + n * _ROW
        width = _WIDTH * value / longest
        colour = "#1a7f4b" if "pressonce" in name else "#9aa3b2"
        marks += [
            f'<text x="{_LEFT - 8}" y="{y + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LEFT}" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{_LEFT + width + 6:.0f}" y="{y + 15}">{value:.1f}</text>',
        ]
    size = f'width="{_LEFT + _WIDTH + 60}" height="{55 + len(bars) * _ROW}"'
    font = 'font-family="sans-serif" font-size="13" fill="#1c2330"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    caption = f'<text x="16" y="26" font-weight="bold">{escape(title)}</text>'
    return "\n".join(
        [head, '<rect width="100%" height="100%" fill="#fff"/>', caption, *marks, "</svg>\n"]
    )
