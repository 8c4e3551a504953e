"""Writes frpbench/core/keywords.py from the options' own definitions. Editors read only what is spelt out in a file."""

import json
from dataclasses import fields
from pathlib import Path

from frpbench.core.reading import Reading
from frpbench.core.settings import Execution, RankingOptions, Saving, SplitOptions, TuningOptions
from frpbench.core.signatures import OPTIONS, type_text

FILE = Path(__file__).parents[1] / "frpbench" / "core" / "keywords.py"
HEAD = '''\
"""The shared keywords, as editors and type checkers need them.

Generated from core/settings.py and core/reading.py by `python docs/write_keywords.py`. Do not edit.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from frpbench.core.reading import Reading
from frpbench.core.settings import Protocol
'''


def names(*groups):
    return [option.name for group in groups for option in fields(group) if option.name != "own"]


# class -> its bases, and its own keywords
CLASSES = {
    "PluginKeywords": ([], ["plugins", "note"]),
    "ReadingKeywords": ([], [*names(Reading), "reading"]),
    "CvKeywords": ([], [name for name in names(SplitOptions) if name != "protocol"]),
    "SplitKeywords": (["CvKeywords"], ["protocol"]),
    "LoadKeywords": (["PluginKeywords", "ReadingKeywords"], []),
    "ExportKeywords": (["LoadKeywords", "SplitKeywords"], []),
    "ExecutionKeywords": (["PluginKeywords"], names(Execution)),
    "FitKeywords": (["ExecutionKeywords", "SplitKeywords"], [*names(TuningOptions), "params"]),
    "ExperimentKeywords": (["FitKeywords", "ReadingKeywords"], []),
    "ScoreKeywords": (["ExperimentKeywords"], names(RankingOptions, Saving)),
    "RunKeywords": (["ScoreKeywords"], ["own"]),
    "CheckKeywords": (["ReadingKeywords"], ["jobs", "progress", "note"]),
}


def source():
    parts = [HEAD]
    for name, (bases, keywords) in CLASSES.items():
        lines = [f"class {name}({', '.join(bases) or 'TypedDict'}, total=False):"]
        for option in map(OPTIONS.get, keywords):
            meaning = json.dumps(option.metadata["help"])[1:-1]
            lines += [f"    {option.name}: {type_text(option)}", f'    """{meaning}"""']
        parts.append("\n".join(lines if keywords else [*lines, "    pass"]) + "\n")
    return "\n\n".join(parts)


if __name__ == "__main__":
    FILE.write_text(source(), encoding="utf-8", newline="\n")
