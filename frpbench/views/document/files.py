"""A document's files: Word, LaTeX, references, figures and tables."""

import re
from collections.abc import Callable, Iterable, Sequence

from frpbench.errors import notify, warning
from frpbench.output.tables import for_excel, render
from frpbench.views.document.elements import Element, PaperTable, Picture
from frpbench.views.document.latex import latex_files
from frpbench.views.document.references import Bibliography
from frpbench.views.document.word import word_file

NEEDED_FORMATS = ("pdf", "png")  # of a picture, by LaTeX and by Word
CODE_POINT = re.compile(r"\{\[\}U\+([0-9A-F]{4,6})\{\]\}")  # as latex_text writes a character that it cannot set
MOST_QUOTED = 20


def document_files(
    stem: str, elements: Sequence[Element], sources: Bibliography, note: Callable[[str], None] | None = None
) -> dict[str, str | bytes]:
    """Each by its path in the document's folder. `note` is told of any warning."""
    references = sources.lines()
    files: dict[str, str | bytes] = {
        f"{stem}.docx": word_file(elements, references),
        "references.bib": sources.bibtex(),
    }
    files |= latex_files(stem, elements, has_references=bool(references))
    for element in elements:
        if isinstance(element, Picture):
            files |= {f"{element.stem}.{form}": content for form, content in element.files.items()}
        elif isinstance(element, PaperTable):
            files[f"{element.table.name}.csv"] = for_excel(render([element.table], "csv"))
    if lacking := _unset(str(text) for name, text in files.items() if name.endswith((".tex", ".bib"))):
        quoted = " ".join(lacking[:MOST_QUOTED]) + (" and more" if len(lacking) > MOST_QUOTED else "")
        outcome = (
            f"so {stem}.tex shows each by its code, as in [U+{ord(lacking[0]):04X}]. {stem}.docx has the characters "
            "themselves. For LaTeX, write those headers and names in Latin letters."
        )
        notify([warning(f"pdfLaTeX cannot set {quoted}, {outcome}")], note)
        files[f"{stem}.tex"] = f"% pdfLaTeX cannot set some characters, {outcome}\n{files[f'{stem}.tex']!s}"
    return files


def _unset(texts: Iterable[str]) -> list[str]:
    """The characters that stand in LaTeX as their codes."""
    return list(dict.fromkeys(chr(int(code, 16)) for text in texts for code in CODE_POINT.findall(text)))
