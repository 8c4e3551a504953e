"""The commands of the manual's first pages print what those pages show."""

import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def follow(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_page(name):
        page = (DOCS / name).read_text(encoding="utf-8")
        printed = []
        for line in re.findall(r"```sh\nfrpbench (.*)\n```", page):
            done = command(*shlex.split(line))
            assert done.returncode == 0, done.stderr
            printed += done.stdout.splitlines()
        shown = re.search(r"```text\n(.*?)```", page, re.S)[1].splitlines()
        assert [line for line in shown if line not in printed] == []
        return page

    return run_page


def test_ranking_a_database_leads_to_its_figure(follow):
    page, figure = re.findall(r"`(site/[^`]+)`", follow("rank-my-database.md"))
    assert "youssef-2007" in Path(page).read_text(encoding="utf-8")
    assert Path(figure).read_bytes().startswith(b"\x89PNG")


def test_checking_a_member_prints_the_answer_that_is_shown(follow, dataset):
    dataset("frp-rc-beam-shear")
    follow("check-a-member.md")
