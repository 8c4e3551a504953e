"""Set frpbench up in .venv, the first time, and run it. Needs only Python 3.11 or newer.

python start.py run      any frpbench command, with its options
python start.py test     the quick tests, with any pytest options; with --all, the slow ones too
python start.py renew    the folds, the board and the generated docs; with --docs, the docs alone
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = ("app", "test")  # each command's own libraries are installed when it is first used


def set_up(extra: str) -> None:
    """Installs again only for a new extra or when the requirements change, so later runs need no network."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    state = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()[:16]
    if any(ENVIRONMENT.glob(f"installed-{state}-{extra or '*'}")):
        return
    print(f"Installing the libraries for `{extra or 'run'}` into .venv; this happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # Compiling every module takes longer than installing it. Python compiles the few that it needs, on first use.
    install = [str(PYTHON), "-m", "pip", "install", "-qq", "--disable-pip-version-check", "--no-compile"]
    package = f".[{extra}]" if extra else "."
    if subprocess.call([*install, "-c", "constraints.txt", "-e", package], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above. This step needs a network.")
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        compile_all()
    for stamp in ENVIRONMENT.glob("installed-*"):
        if state not in stamp.name:
            stamp.unlink()
    (ENVIRONMENT / f"installed-{state}-{extra or 'run'}").touch()


def compile_all() -> None:
    """For a Python that is told to keep no bytecode, and so would compile the libraries at every start."""
    options = ["-qq", "-j", "0", "-x", r"[/\\]tests[/\\]"]
    subprocess.call([str(PYTHON), "-m", "compileall", *options, ENVIRONMENT.name, "frpbench", "plugins"], cwd=ROOT)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("frpbench needs Python 3.11 or newer.")
    command = arguments[0] if arguments else ""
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


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
