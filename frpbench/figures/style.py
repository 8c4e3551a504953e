"""How every figure looks. Colours are Okabe and Ito's, which readers with any common colour blindness tell apart."""

from typing import Any

BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#56b4e9",
    "#cc79a7",
    "#f0e442",
)
PALETTE = [BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW]
INK, GREY, FAINT = "#1a1a1a", "#767676", "#e6e6e6"
SEQUENTIAL = "blues"
COUNTS = ["#f2f8fc", BLUE]
# Light enough to print black figures on.
POINTS, CORRELATION = ["#f7fbff", SKY], [ORANGE, "#ffffff", SKY]

_LABELS = {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "labelColor": INK, "titleColor": INK}

# A Vega-Lite `config`.
THEME: dict[str, Any] = {
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    "background": "white",
    "padding": 8,
    "view": {"stroke": GREY},
    "title": {"fontSize": 13, "anchor": "start", "color": INK, "subtitleColor": INK, "subtitleFontSize": 11},
    "axis": {
        **_LABELS,
        "gridColor": INK,
        "gridOpacity": 0.1,
        "domainColor": GREY,
        "tickColor": GREY,
        "labelLimit": 220,
    },
    "legend": {**_LABELS, "orient": "bottom", "labelLimit": 260},
    # Vega-Lite's own description of a mark is an expression that holds the axes' titles, and so users' text, unescaped.
    "mark": {"color": BLUE, "description": ""},
    "text": {"color": INK, "fontSize": 11},
    "range": {"category": PALETTE, "heatmap": {"scheme": SEQUENTIAL}},
}
