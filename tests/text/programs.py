"""Finds the shaders and programs under some folders, and writes each as text, for the judges of whole pipelines."""

import argparse
import json
import os
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verdict import Output, run


@dataclass
class Program:
    """One shader, or a linked vertex and fragment shader."""

    outputs: list[Output]
    reflections: list[dict[str, Any]]

    @property
    def name(self) -> str:
        return " + ".join(str(output.source) for output in self.outputs)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--flags", default="", help="for glsl-compile")
    parser.add_argument("--keep", type=Path, help="an empty folder for the outputs")
    return parser


def shaders(folders: list[Path], *stages: str) -> list[list[Path]]:
    """Each on its own. A golden test of diagnostics is not meant to compile."""
    found = sorted(path for folder in folders for stage in stages for path in folder.rglob(f"*.{stage}"))
    return [[path] for path in found if not path.with_name(f"{path.name}.stderr").exists()]


def pairs(folders: list[Path]) -> list[list[Path]]:
    """Each vertex shader, with the fragment shader of the same stem."""
    both = [[vertex, vertex.with_suffix(".frag")] for [vertex] in shaders(folders, "vert")]
    return [pair for pair in both if pair[1].exists()]


def write_all(groups: list[list[Path]], language: str, flags: str, out: Path) -> list[Program]:
    """Those that compile. The others are counted by their errors, and a crash ends the run."""
    programs, errors = [], Counter[str]()
    for index, sources in enumerate(groups):
        folder = out / str(index)
        folder.mkdir(parents=True)
        reflection = folder / "reflection.json"
        command = [os.environ["GLSL_COMPILE"], "-w", "--message-format=json", "--emit", language, *flags.split()]
        link = ["--link"] if len(sources) > 1 else []
        result = run(*command, *link, "--out-dir", folder, "--reflect", reflection, *sources)
        if result.returncode == 0:
            outputs = [Output(source, folder / f"{source.name}.{language}") for source in sources]
            programs.append(Program(outputs, json.loads(reflection.read_text())["shaders"]))
        elif result.returncode == 1:
            error = json.loads(result.stdout.splitlines()[0])
            errors[error["message"] if error["code"] == "unsupported-in-target" else f"error {error['code']}"] += 1
        else:
            sys.exit(f"glsl-compile failed on {sources[0]}:\n{result.stdout}")
    for message, count in errors.most_common():
        print(f"  {count:4} not written: {message}")
    return programs


def report(complaints: dict[str, str], judged: int, what: str) -> bool:
    for name, complaint in complaints.items():
        print(f"FAIL {name}\n{complaint[:800].strip()}")
    print(f"{judged - len(complaints)} of {judged} {what}", flush=True)
    return not complaints
