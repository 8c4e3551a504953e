"""Set frpbench up in .venv, the first time, and run it. Needs only Python 3.11 or newer.

python start.py          the app, as a double click on this file opens it
python start.py run      any frpbench command, with its options
python start.py test     the quick tests, with any pytest options; with --all, the slow ones too
python start.py renew    regenerate the folds, the leaderboard and the docs; with --docs, the docs alone
"""

# An older Python must get as far as the message that it is too old, so this file uses no newer syntax than 3.7's.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import traceback
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = ("app", "test")  # each command's own libraries are installed when it is first used


class SetUpError(Exception):
    """The user can fix it, so it is shown with no traceback."""


def check_requirements() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        version = sys.version.split()[0]
        raise SetUpError(f"frpbench needs Python 3.11 or newer, and {sys.executable} is Python {version}.")
    # A double click inside a zip file unpacks this file alone.
    if not (ROOT / "pyproject.toml").exists():
        raise SetUpError("start.py needs the rest of frpbench's folder. If that is in a zip file, extract all of it.")


def set_up(extra: str) -> None:
    """Installs again only for a new extra or when the requirements change, so later runs need no network."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    state = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()[:16]
    if any(ENVIRONMENT.glob(f"installed-{state}-{extra or '*'}")):
        return
    print(f"Installing the libraries for `{extra or 'run'}` into .venv.", file=sys.stderr)
    print("This happens once, and may take a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    elif not any(PYTHON.parent.glob("pip*")):  # the first start was interrupted
        subprocess.call([str(PYTHON), "-m", "ensurepip"], stdout=subprocess.DEVNULL)
    # Compiling every module takes longer than installing it. Python compiles the few that it needs, on first use.
    install = [str(PYTHON), "-m", "pip", "install", "-qq", "--disable-pip-version-check", "--no-compile"]
    package = f".[{extra}]" if extra else "."
    if subprocess.call([*install, "-c", "constraints.txt", "-e", package], cwd=ROOT, stdout=sys.stderr):
        raise SetUpError(
            "The installation failed; the reason is above. This step needs a network. "
            f"If you have one, delete {ENVIRONMENT} and start again."
        )
    if not str(ROOT).isascii():
        make_paths_relative()
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        compile_all()
    for stamp in ENVIRONMENT.glob("installed-*"):
        if state not in stamp.name:
            stamp.unlink()
    (ENVIRONMENT / f"installed-{state}-{extra or 'run'}").touch()


def make_paths_relative() -> None:
    """pip lists our folders in UTF-8, which Python 3.11 on Windows misreads. From inside .venv, they are ASCII."""
    for listing in ENVIRONMENT.glob("**/site-packages/*_frpbench.pth"):
        folders = [listing.parent / line for line in listing.read_text(encoding="utf-8").splitlines()]
        listing.write_text("\n".join(os.path.relpath(folder, listing.parent) for folder in folders), encoding="utf-8")


def compile_all() -> None:
    """For a Python that is told to keep no bytecode, and so would compile the libraries at every start."""
    options = ["-qq", "-j", "0", "-x", r"[/\\]tests[/\\]"]
    subprocess.call([str(PYTHON), "-m", "compileall", *options, ENVIRONMENT.name, "frpbench", "plugins"], cwd=ROOT)


def run(arguments: list[str]) -> int:
    check_requirements()
    command = arguments[0]
    set_up(command if command in EXTRAS else "")
    if command == "test":
        options = [word for word in arguments[1:] if word != "--all"]
        selection = [] if "--all" in arguments else ["-m", "not slow"]
        workers = ["-n", "auto", "--maxprocesses=4", "--dist=worksteal"]
        return subprocess.call([str(PYTHON), "-m", "pytest", *workers, *selection, *options], cwd=ROOT)
    if command == "renew":
        return subprocess.call([str(PYTHON), str(ROOT / "docs" / "renew.py"), *arguments[1:]], cwd=ROOT)
    # -P keeps the working directory's files from being imported.
    return subprocess.call([str(PYTHON), "-P", "-m", "frpbench", *arguments])


def has_console() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def main(arguments: list[str]) -> int:
    code = 1
    try:
        code = run(arguments or ["app"])
    except SetUpError as error:
        print(error, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    # The window of a double click closes with this process, and the error would go with it.
    if code and not arguments and has_console():
        with suppress(EOFError):  # Windows takes its null device for a console
            input("Press Enter to close.")
    return code


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
