"""Draws the README's chart from the benchmark's rows."""

from html import escape

PANELS = [
    ("500", "cold", "Cold install, 500 skills"),
    ("deep", "cold", "Cold, 50 skills, 30 ms a round trip"),
    ("500", "warm, peers copying", "Warm install, 500 skills, copying"),
    ("500", "no-op", "No-op, 500 skills"),
]
TOOLS = ("swpm", "bun", "uv", "pnpm")
WIDTH, HEIGHT, BAR = 380, 140, 240


def _panel(row, title, left, top):
    yield f'<text x="{left}" y="{top}" font-weight="600">{escape(title)}</text>'
    for place, tool in enumerate(TOOLS):
        y, length = top + 12 + place * 24, max(2, BAR * row[tool] / max(row[name] for name in TOOLS))
        yield f'<text x="{left}" y="{y + 13}">{tool}</text>'
        yield f'<rect x="{left + 48}" y="{y}" width="{length:.0f}" height="17" rx="3" class="{tool}"/>'
        yield f'<text x="{left + 54 + length:.0f}" y="{y + 13}">{row[tool]:.{int(row[tool] < 20)}f} ms</text>'


def draw(rows):
    by_case = {(row["case"], row["state"]): row for row in rows}
    shapes = [
        shape
        for place, (case, state, title) in enumerate(PANELS)
        for shape in _panel(by_case[case, state], title, 16 + place % 2 * WIDTH, 28 + place // 2 * HEIGHT)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * WIDTH} {2 * HEIGHT + 4}" font-family="sans-serif" '
        'font-size="13" role="img"><title>Install times; shorter is better</title>\n'
        "<style>text{fill:#1f2328}rect{fill:#afb8c1}.swpm{fill:#0969da}.page{fill:#fff}</style>\n"
        '<rect class="page" width="100%" height="100%" rx="6"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
