"""Draws each program's ratios to the better peer as an SVG chart, with a panel for each measure."""

from html import escape

LABEL_WIDTH, PANEL_WIDTH, TOP, ROW_HEIGHT = 170, 230, 52, 20
PIXELS_PER_UNIT = 300
# From a panel's left edge to the line where Thimble equals the better peer.
PAR = 140


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def _panel(left: int, title: str, ratios: list[float | None]) -> list[str]:
    par = left + PAR
    parts = [_text(par, 20, title, 'text-anchor="middle" font-weight="bold"')]
    parts.append(_text(par, 38, "1.00 = the better peer", 'text-anchor="middle" fill="#666"'))
    for row, ratio in enumerate(ratios):
        if ratio is None:
            continue
        y, length = TOP + row * ROW_HEIGHT, abs(ratio - 1) * PIXELS_PER_UNIT
        x, colour = (par - length, "#2b7bba") if ratio <= 1 else (par, "#d9822b")
        parts.append(f'<rect x="{x:.1f}" y="{y}" width="{length:.1f}" height="{ROW_HEIGHT - 6}" fill="{colour}"/>')
        place = (x - 4, 'text-anchor="end"') if ratio <= 1 else (x + length + 4, "")
        parts.append(_text(place[0], y + 11, f"{ratio:.2f}", place[1]))
    return [*parts, f'<path d="M{par} {TOP - 6}v{len(ratios) * ROW_HEIGHT + 6}" stroke="#444"/>']


def chart(panels: dict[str, dict[str, float]]) -> str:
    """`panels` gives, for each title, each program's ratio."""
    names = list(dict.fromkeys(name for ratios in panels.values() for name in ratios))
    width, height = LABEL_WIDTH + len(panels) * PANEL_WIDTH, TOP + len(names) * ROW_HEIGHT + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif">']
    parts += ['<rect width="100%" height="100%" fill="white"/>', '<g font-size="12">']
    parts += [_text(8, TOP + row * ROW_HEIGHT + 11, name) for row, name in enumerate(names)]
    for index, (title, ratios) in enumerate(panels.items()):
        parts += _panel(LABEL_WIDTH + index * PANEL_WIDTH, title, [ratios.get(name) for name in names])
    return "\n".join([*parts, "</g>", "</svg>", ""])
