"""Draws the comparison's ratios as a bar chart."""

from math import log2

_WIDTH, _LABELS, _ROW, _TOP = 720, 250, 30, 40
_LOWEST, _HIGHEST = 0.25, 12


def draw(ratios: dict[str, float]) -> str:
    bottom = _TOP + _ROW * len(ratios)
    parts = ['<text x="12" y="24" font-weight="600">Memhold\'s rate as a multiple of the fastest peer\'s</text>']
    for tick in (0.5, 1, 2, 4, 8):
        parts.append(f'<path d="M{_x(tick)} {_TOP}V{bottom}" stroke="{"#444" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{_x(tick)}" y="{bottom + 18}" text-anchor="middle" fill="#555">{tick}&#215;</text>')
    for index, (job, ratio) in enumerate(ratios.items()):
        y, (left, right) = _TOP + _ROW * index, sorted((_x(1), _x(ratio)))
        parts.append(f'<text x="12" y="{y + 20}">{job}</text>')
        parts.append(f'<rect x="{left}" y="{y + 6}" width="{right - left}" height="18" fill="#2b6cb0"/>')
        parts.append(f'<text x="{right + 6}" y="{y + 20}">{ratio:.1f}</text>')
    size = f'width="{_WIDTH}" height="{bottom + 30}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])


def _x(ratio: float) -> int:
    return round(_LABELS + (_WIDTH - _LABELS - 20) * log2(ratio / _LOWEST) / log2(_HIGHEST / _LOWEST))
