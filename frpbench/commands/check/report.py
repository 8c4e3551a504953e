"""What `check` found."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Literal

import polars as pl

from frpbench.output.terminal import printable, wrapped

LABELS = {"passed": "passed", "failed": "FAILED", "not-made": "NOT MADE"}
NOT_CHECKED = (
    "Not checked: whether the units of a formula's terms agree. The magnitude check only compares the size of the "
    "predictions with the measured values, and calibration can hide a wrong unit from it."
)


@dataclass(frozen=True)
class CheckVerdict:
    subject: str
    check: str = ""
    status: Literal["passed", "failed", "not-made"] = "not-made"
    message: str = ""  # what to fix, or why the check could not be made
    on: str = ""  # the rows that a model was tried on, or where a plugin came from


def judged(about: CheckVerdict, check: str, fault: str) -> CheckVerdict:
    """A pass keeps any remark that `about` holds."""
    return replace(about, check=check, status="failed" if fault else "passed", message=fault or about.message)


def not_made(about: CheckVerdict, checks: Iterable[str], reason: str) -> list[CheckVerdict]:
    return [replace(about, check=check, status="not-made", message=reason) for check in checks]


@dataclass(frozen=True, repr=False)
class CheckReport:
    """True only if every check was made and passed, so that a test can assert it."""

    verdicts: Sequence[CheckVerdict]

    @property
    def ok(self) -> bool:
        return all(verdict.status == "passed" for verdict in self.verdicts)

    def __bool__(self) -> bool:
        return self.ok

    def table(self) -> pl.DataFrame:
        """One row for each subject and check."""
        return pl.DataFrame([asdict(verdict) for verdict in self.verdicts])

    def __repr__(self) -> str:
        lines = []
        for subject, group in groupby(self.verdicts, lambda verdict: verdict.subject):
            verdicts = list(group)
            lines.append(f"{subject}: {verdicts[-1].on}" if verdicts[-1].on else subject)
            for (status, message), alike in groupby(verdicts, lambda verdict: (verdict.status, verdict.message)):
                checks = ", ".join(verdict.check for verdict in alike)
                lines.append(wrapped(f"{checks}: {message}" if message else checks, f"  {LABELS[status]:<9}", " " * 11))
        count = Counter(verdict.status for verdict in self.verdicts)
        if any((verdict.check, verdict.status) == ("magnitude", "passed") for verdict in self.verdicts):
            lines += ["", wrapped(NOT_CHECKED)]
        lines += ["", f"{count['passed']} passed, {count['failed']} failed, {count['not-made']} not made."]
        return printable("\n".join(lines))
