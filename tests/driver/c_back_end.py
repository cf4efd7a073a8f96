#!/usr/bin/env python3
"""Runs a seeded sample of the Khronos value cases through the example back end and a C compiler.

    c_back_end.py EXAMPLE FOLDER [--sample N] [--seed N]

Each case becomes a fragment shader whose inputs are uniforms. Its outputs are compared outside the shader, within the 0.05
plus 5% that Khronos allows a float. GLSL_COMPILE names the compiler, whose reflection gives the offsets.
"""
import argparse
import json
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

CASE = re.compile(r'\bcase\s+(\w+)((?:(?!\bcase\s|"").)*?)\b(?:both|fragment)\s*""(.*?)""\s*end', re.S)
VALUE = re.compile(r"\b(input|uniform|output)\s+(\w+)\s+([\w.]+)\s*=\s*\[?([^;\]]*)\]?\s*;")

# Reads a default block, and prints the colour that the shader gives for it.
DRIVER = """
#include <stdio.h>
static Word block[4096];
static const Word *buffer(int set, int binding, int element) { return block; }
int main(void) {
    static Fragment fragment;
    const Draw draw = {buffer, NULL};
    while (fread(block, sizeof block, 1, stdin)) {
        prepare(&draw);
        printf("%.9g\\n", shade(&draw, &fragment) ? fragment.outputs[0].f : NAN);
    }
}
"""


@dataclass
class Value:
    kind: str
    type: str
    name: str
    rows: list[list[float]]


@dataclass
class Case:
    name: str
    source: str
    values: list[Value]


def dimensions(type_name: str) -> tuple[int, int]:
    """The columns and rows."""
    sizes = [int(digit) for digit in re.findall(r"\d", type_name)] or [1]
    return (sizes[0], sizes[-1]) if "mat" in type_name else (1, sizes[0])


def numbers(type_name: str, text: str) -> list[float]:
    words = re.sub(r"^\s*\w+\s*\(|\)", "", text).replace("true", "1").replace("false", "0").split(",")
    values = [float(int(word, 16)) if "x" in word else float(word.strip().rstrip("uf")) for word in words]
    columns, rows = dimensions(type_name)
    return values * (columns * rows // len(values))


def read_cases(folder: Path) -> list[Case]:
    """Those with one shader that must compile, and with outputs to check."""
    cases = []
    for path in sorted(folder.rglob("*.test")):
        for name, heading, source in CASE.findall(path.read_text()):
            found = VALUE.findall(heading)
            is_plain = not re.search(r"expect\s+(?!pass)|require\b", heading) and all("." not in it[2] for it in found)
            if is_plain and any(kind == "output" for kind, *_ in found):
                values = [Value(k, t, n, [numbers(t, row) for row in text.split("|")]) for k, t, n, text in found]
                cases.append(Case(f"{path.parent.name}/{path.stem}/{name}", source.strip(), values))
    return cases


def scalars(value: Value) -> list[str]:
    columns, rows = dimensions(value.type)
    if columns > 1:
        return [f"{value.name}[{column}][{row}]" for column in range(columns) for row in range(rows)]
    return [f"{value.name}[{row}]" for row in range(rows)] if rows > 1 else [value.name]


def shader(case: Case) -> str:
    """It draws the scalar of the outputs that the uniform `shown_scalar` picks."""
    is_old = "#version 3" not in case.source
    colour = "gl_FragColor" if is_old else "dEQP_FragColor"
    declarations = "uniform highp int shown_scalar;" + ("" if is_old else f" out highp vec4 {colour};")
    for value in case.values:
        declarations += f" {'' if value.kind == 'output' else 'uniform'} {value.type} {value.name};"
    shown = [scalar for value in case.values if value.kind == "output" for scalar in scalars(value)]
    output = " ".join(f"if (shown_scalar == {at}) {colour} = vec4({it});" for at, it in enumerate(shown))
    parts = {"DECLARATIONS": declarations, "OUTPUT": output, "POSITION_FRAG_COLOR": colour, "FRAG_COLOR": colour}
    return re.sub(r"\$\{(?:FRAGMENT_)?(\w+)[^}]*\}", lambda match: parts.get(match[1], ""), case.source) + "\n"


def block(members: dict[str, dict[str, int]], case: Case, row: int, shown: int) -> bytes:
    data = bytearray(4 * 4096)
    struct.pack_into("<i", data, members["shown_scalar"]["offset"], shown)
    for value in (value for value in case.values if value.kind != "output"):
        rows, member = dimensions(value.type)[1], members[value.name]
        for at, number in enumerate(value.rows[row % len(value.rows)]):
            offset = member["offset"] + at // rows * member.get("matrix_stride", 0) + at % rows * 4
            is_float = value.type.startswith(("float", "vec", "mat"))
            struct.pack_into("<f" if is_float else "<I", data, offset, number if is_float else int(number) % 2**32)
    return bytes(data)


def fault(case: Case, example: str, work: Path) -> str | None:
    def run(*command: str | Path, given: bytes = b"") -> str:
        return subprocess.run(command, input=given, capture_output=True, check=True, timeout=60).stdout.decode()

    source, program = work / "case.frag", work / "case"
    source.write_text(shader(case))
    try:
        run("cc", "-x", "c", "-", "-lm", "-o", program, given=(run(example, source) + DRIVER).encode())
        reflection = json.loads(run(os.environ["GLSL_COMPILE"], "--check", "--reflect", "-", source))
        members = {member["name"]: member for member in reflection["shaders"][0]["resources"][0]["members"]}
        for row in range(max(len(value.rows) for value in case.values)):
            outputs = [value for value in case.values if value.kind == "output"]
            expected = [(it, number) for it in outputs for number in it.rows[row % len(it.rows)]]
            blocks = b"".join(block(members, case, row, shown) for shown in range(len(expected)))
            for (value, wanted), got in zip(expected, map(float, run(program, given=blocks).split()), strict=True):
                # An integer is drawn as a float, which keeps 24 of its bits.
                is_float = value.type.startswith(("float", "vec", "mat"))
                if not abs(got - wanted) <= (0.05 + 0.05 * abs(wanted) if is_float else abs(wanted) * 2**-24):
                    return f"in row {row}, {value.name} has {got} for {wanted}"
    except subprocess.CalledProcessError as error:
        return str(error.stderr.decode()[:500])
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cases = read_cases(arguments.folder)
    sample = random.Random(arguments.seed).sample(cases, min(arguments.sample, len(cases)))
    with tempfile.TemporaryDirectory() as work:
        faults = [(case.name, why) for case in sample if (why := fault(case, arguments.example, Path(work)))]
    for name, why in faults:
        print(f"{name}: {why}")
    print(f"{len(sample) - len(faults)} of {len(sample)} give the expected values; the sample is from {len(cases)} cases")
    return 1 if faults or not sample else 0


if __name__ == "__main__":
    sys.exit(main())
