"""Where `out` leads: to a workbook, or to a folder with the comparison."""

from collections.abc import Callable
from pathlib import Path

from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.schedule import Schedule
from frpbench.errors import Choice, InputError, notify
from frpbench.output.files import OutputFolder, refuse_existing, write_new


def check_out(out: Path, schedule: Schedule) -> None:
    """Refuse before any fit."""
    if _is_workbook(out):
        from frpbench.commands.predict.workbook.schedule import refuse_too_many

        refuse_too_many(len(schedule.specimens))
        refuse_existing(out)
        OutputFolder(out.parent).check([])
        return
    as_workbook = Choice("For a workbook", {"out": f"{out.stem or 'checked'}.xlsx"})
    if out.suffix[1:].isalpha() and not out.is_dir():
        raise InputError(f"{out.name} is neither FILE.xlsx nor a folder.", as_workbook, option="out")
    if not schedule.measured:
        target = schedule.specimens.problem.target
        raise InputError(
            f"a folder holds the comparison with measured values, and no column was read as {target.name} "
            f"({target.meaning}).",
            Choice("If a column holds it", {"map": {...: target.name}}),
            as_workbook,
            option="out",
        )
    OutputFolder(out).check([])


def save(answer: Answer, out: Path, note: Callable[[str], None] | None = None) -> None:
    if _is_workbook(out):
        from frpbench.commands.predict.workbook.schedule import schedule_workbook

        write_new(out, schedule_workbook(answer))
        notify([f"Wrote {out}."], note)
        return
    from frpbench.commands.predict.comparison_files import NOT_ALWAYS_WRITTEN, PAGE, comparison_files

    folder = OutputFolder(out)
    files = comparison_files(answer, note)
    folder.write(files, [name for name in folder.written if name.startswith(NOT_ALWAYS_WRITTEN)])
    notify([f"Wrote the comparison. Open {out / PAGE}; the files for Word and LaTeX are beside it."], note)


def _is_workbook(out: Path) -> bool:
    return out.suffix.lower() == ".xlsx"
