import csv
import io
import zipfile

import pytest

import frpbench
from frpbench.cli.output import error_text
from frpbench.registry import discovery

HEADER = ["study", "D", "t", "fco", "eps_h", "Ef", "fibre", "fcc"]


@pytest.fixture(autouse=True)
def one_catalogue(installed, monkeypatch):
    """Finding the installed plugins takes as long as reading a small file, and no test here changes them."""
    discover = discovery.discover
    monkeypatch.setattr(discovery, "discover", lambda plugins=(): discover(plugins) if plugins else installed)


@pytest.fixture
def rows(cylinders):
    """The cylinders as a clean sheet: a header, then 114 tests."""
    return [list(HEADER), *map(list, cylinders.frame.select("group", *HEADER[1:]).rows())]


@pytest.fixture
def save(tmp_path):
    """Writes rows in the form that a suffix names. In a workbook, a pair is a value and its number format."""

    def write(rows, suffix="csv", delimiter=",", decimal=".", encoding="utf-8", sheets=None):
        path = tmp_path / f"tests.{suffix}"
        sheets = sheets or {"Tests": rows}
        if suffix == "xlsx":
            import xlsxwriter

            with xlsxwriter.Workbook(path) as book:
                _fill(sheets, book.add_worksheet, lambda code: book.add_format({"num_format": code}))
        elif suffix == "xls":
            import xlwt

            book = xlwt.Workbook()
            _fill(sheets, book.add_sheet, lambda code: xlwt.easyxf(num_format_str=code))
            book.save(str(path))
        else:
            text = io.StringIO()
            width = max(map(len, rows), default=0)
            for row in rows:
                cells = [f"{cell:.15g}".replace(".", decimal) if isinstance(cell, float) else cell for cell in row]
                csv.writer(text, delimiter=delimiter).writerow(cells + [""] * (width - len(cells)))
            path.write_bytes(text.getvalue().encode(encoding))
        return path

    return write


def _fill(sheets, add_sheet, style):
    for name, rows in sheets.items():
        sheet = add_sheet(name)
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write(r, c, cell[0], style(cell[1]))
                elif cell not in ("", None):
                    sheet.write(r, c, cell)


@pytest.fixture
def rewritten():
    def rewrite(path, change, only=None):
        """The workbook as another program would write it."""
        with zipfile.ZipFile(path) as book:
            parts = {name: book.read(name).decode() for name in book.namelist()}
        changed = {name: change(xml) if only in (None, name) else xml for name, xml in parts.items()}
        assert changed != parts
        with zipfile.ZipFile(path, "w") as book:
            for name, xml in changed.items():
                book.writestr(name, xml)
        return path

    return rewrite


@pytest.fixture
def load():
    def read(source, **options):
        return frpbench.load(source, **{"problem": "confined-circular", **options})

    return read


@pytest.fixture
def refusal(load):
    """The message with which a table is refused, as the command line words it."""

    def message(source, **options):
        with pytest.raises(frpbench.InputError) as raised:
            load(source, **options)
        return error_text(raised.value)

    return message


@pytest.fixture
def choices(load):
    """The options that a refusal offers, in order."""

    def offered(source, **options):
        with pytest.raises(frpbench.InputError) as raised:
            load(source, **options)
        return [choice.options for choice in raised.value.choices]

    return offered
