"""A document's files: Word, LaTeX, references, figures and tables."""

from collections.abc import Callable, Sequence

from frpbench.errors import notify, warning
from frpbench.output.escaping import unset_in_latex
from frpbench.output.tables import for_excel, render
from frpbench.views.document.elements import Element, PaperTable, Picture
from frpbench.views.document.latex import latex_files
from frpbench.views.document.references import Bibliography
from frpbench.views.document.word import word_file

NEEDED_FORMATS = ("pdf", "png")  # of a picture, by LaTeX and by Word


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
    latex = "".join(str(text) for name, text in files.items() if name.endswith((".tex", ".bib")))
    if unset := unset_in_latex(latex):
        notify([warning(f"{unset} {stem}.docx has the characters themselves.")], note)
        files[f"{stem}.tex"] = f"% {unset_in_latex(latex, quoting=False)}\n{files[f'{stem}.tex']!s}"
    return files
