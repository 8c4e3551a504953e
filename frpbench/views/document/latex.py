"""A paper as LaTeX. It uses only packages that every installation has."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from frpbench.formulas.typeset import latex_block
from frpbench.output.page_fit import GAP, SMALL_POINTS, breakable_latex
from frpbench.output.tables import cell
from frpbench.views.document.elements import (
    TEXT_MM,
    Cite,
    Display,
    Element,
    Heading,
    PaperTable,
    Paragraph,
    Picture,
    Text,
)

LONGEST_WORD = 20  # ems; a longer one may break anywhere
PREAMBLE = rf"""\documentclass{{article}}
\usepackage[a4paper,textwidth={TEXT_MM}mm,vmargin=20mm]{{geometry}}
\usepackage{{amsmath,array,booktabs,float,graphicx,longtable}}
\usepackage[font=small,labelsep=period]{{caption}}
\setlength{{\LTcapwidth}}{{\textwidth}}
\setlength{{\LTpost}}{{0pt}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{6pt}}
\sloppy
\begin{{document}}
"""
# Each table's file provides it, so that the file can go into another manuscript as it is.
FITTED = r"""% Mathematics a little too wide for its column is scaled, and what is far too wide is given as text.
\providecommand{\fitted}[2]{{\sbox0{$\displaystyle#1$}%
  \ifdim\wd0>1.4\linewidth #2\else\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\fi}}"""


def latex_files(stem: str, elements: Sequence[Element], has_references: bool) -> dict[str, str]:
    """STEM.tex, and a file for each table."""
    files, body = {}, []
    for element in elements:
        if isinstance(element, Heading):
            command = "section" if element.level == 1 else "subsection"
            body.append(rf"\{command}{{{_text([element.text])}}}")
        elif isinstance(element, Paragraph):
            body.append(_text(element.text))
        elif isinstance(element, Display):
            body.append(latex_block(element.lines))
        elif isinstance(element, Picture):
            body.append(_figure(element))
        else:
            files[f"{element.table.name}.tex"] = _table(element)
            body.append(rf"\input{{{element.table.name}}}")
    if has_references:
        body.append("\\raggedright\n\\bibliographystyle{unsrt}\n\\bibliography{references}")
    how = f"% Compile with: pdflatex {stem}, bibtex {stem}, and pdflatex {stem} twice more.\n"
    return {f"{stem}.tex": "\n\n".join([how + PREAMBLE, *body, "\\end{document}\n"]), **files}


def _text(text: Text, column: float | None = None) -> str:
    """`column` is the width of the cell that holds it, if one does."""
    pieces = []
    for piece in text:
        if isinstance(piece, str):
            pieces.append(breakable_latex(cell(piece), column or LONGEST_WORD))
        elif isinstance(piece, Cite):
            pieces.append(rf"\cite{{{piece.key}}}")
        elif column:
            pieces.append(rf"\fitted{{{piece.latex}}}{{{_text([piece.text], column)}}}")
        else:
            pieces.append(f"${piece.latex}$")
    return "".join(pieces)


def _figure(picture: Picture) -> str:
    lines = [
        r"\begin{figure}[H]\centering",
        rf"\includegraphics[width={picture.width_mm}mm]{{{picture.stem}.pdf}}",
        rf"\caption{{{_text(picture.caption)}}}\label{{{picture.stem}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines)


def _table(paper_table: PaperTable) -> str:
    table = paper_table.table
    lines = [FITTED] if paper_table.typeset else []
    lines.append(rf"\begingroup\fontsize{{{SMALL_POINTS}}}{{10}}\selectfont\setlength{{\tabcolsep}}{{3pt}}")
    caption = rf"\caption{{{_text([table.title])}}}\label{{{table.name}}}\\"
    first, *others = paper_table.parts()
    lines += _longtable(paper_table, first, caption)
    for widths in others:
        lines += [r"\addtocounter{table}{-1}", *_longtable(paper_table, widths, r"\caption[]{(continued)}\\")]
    lines += [rf"{_text(note)}\par" for note in paper_table.notes]
    return "\n".join([*lines, "\\endgroup\n"])


def _longtable(paper_table: PaperTable, widths: Mapping[int, float], caption: str) -> list[str]:
    numeric, headers = paper_table.table.numeric, paper_table.headers
    columns = "".join(_column(width, "raggedleft" if numeric[i] else "raggedright") for i, width in widths.items())

    def line(cells: Sequence[Text]) -> str:
        return " & ".join(_text(cells[index], width) for index, width in widths.items()) + r" \\"

    head = [r"\toprule", *_group_lines(headers, widths), line([[own] for _, own in headers]), r"\midrule"]
    body = []
    for row in paper_table.rows():
        if paper_table.has_runovers:
            body.append(r"\addlinespace[7pt]" if row[0] else r"\addlinespace[2pt]")
        body.append(f"{line(row)}*" if paper_table.is_short else line(row))
    body[-1] = body[-1].removesuffix("*")
    opening = [rf"\begin{{longtable}}{{{columns}}}", caption, *head, r"\endfirsthead", *head, r"\endhead"]
    return [*opening, r"\bottomrule\endfoot", *body, r"\end{longtable}"]


def _column(width: float, side: str) -> str:
    return rf">{{\{side}\arraybackslash}}p{{{width * SMALL_POINTS:.1f}pt}}"


def _group_lines(headers: Sequence[tuple[str, str]], widths: Mapping[int, float]) -> list[str]:
    cells, rules, first = [], [], 1
    for group, members in groupby(widths, lambda index: headers[index][0]):
        spanned = [widths[index] for index in members]
        width = sum(spanned) + GAP * (len(spanned) - 1)
        cells.append(rf"\multicolumn{{{len(spanned)}}}{{{_column(width, 'centering')}}}{{{_text([group], width)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + len(spanned) - 1}}}")
        first += len(spanned)
    return [" & ".join(cells) + r" \\", "".join(rules)] if rules else []
