#!/usr/bin/env python3
"""Has Microsoft's DXC compile and validate the HLSL of the shaders under some folders, and compares the signatures of
each vertex and fragment shader that share a stem.

GLSL_COMPILE names the program. It needs pip and Debian's wine, wine64 and g++-mingw-w64-x86-64-win32. DXC comes from
Microsoft's onnxruntime-webgpu wheel for Windows, and is kept in target/tools/dxc.
"""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.dont_write_bytecode = True

from programs import Program, new_parser, pairs, report, shaders, write_all
from verdict import Output

HERE = Path(__file__).resolve().parent
TOOLS = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parent.parent / "target")).resolve() / "tools" / "dxc"
WHEEL = "onnxruntime-webgpu==1.27.0"
PROFILES = {"vert": "vs", "frag": "ps", "comp": "cs"}
# DXIL has no way to say this.
ENDLESS_LOOP = "Loop must have break"
# No source has these types, so only a literal without a width can have brought them in.
WIDE_TYPES = re.compile(r"^; +(Double-precision floating point|64-Bit integer)", re.MULTILINE)
# The rasteriser gives these, and not the vertex shader.
GENERATED = {"SV_IsFrontFace", "SV_SampleIndex", "SV_Coverage", "SV_PrimitiveID", "SV_RenderTargetArrayIndex"}


class Element(NamedTuple):
    """One row of a signature."""

    semantic: str
    number: str
    lanes: str
    register: str
    format: str


def install() -> Path:
    caller, source = TOOLS / "caller.exe", HERE / "dxc_caller.cpp"
    if not (TOOLS / "dxil.dll").exists():
        with tempfile.TemporaryDirectory() as folder:
            for_windows = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary", ":all:"]
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
            subprocess.run([*download, *for_windows, WHEEL], check=True)
            TOOLS.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                for name in ("dxcompiler.dll", "dxil.dll"):
                    (TOOLS / name).write_bytes(wheel.read(f"onnxruntime/capi/{name}"))
    if not caller.exists() or caller.stat().st_mtime < source.stat().st_mtime:
        subprocess.run(["x86_64-w64-mingw32-g++", "-std=c++17", "-static", source, "-o", caller], check=True)
    return caller


def compile_all(outputs: list[Output]) -> None:
    def job(output: Output) -> str:
        model = "6_7" if "needs shader model 6.7" in output.path.read_text() else "6_2"
        return f"{PROFILES[output.stage]}_{model} {output.path.resolve()}\n"

    environment = os.environ | {"WINEPREFIX": str(TOOLS / "wine"), "WINEDEBUG": "-all"}
    subprocess.run(["wine", install()], input="".join(map(job, outputs)), text=True, env=environment, check=True)


def answer(output: Output, kind: str) -> str:
    path = Path(f"{output.path}.{kind}")
    return path.read_text(errors="replace").rstrip("\0") if path.exists() else ""


def signature(output: Output, side: str) -> Iterator[Element]:
    table = answer(output, "dxil").split(f"; {side} signature:\n")[1].split("\n;\n")[0]
    for row in re.finditer(r"^; (\w+) +(\d+) +([xyzw ]+?) +(\d+) +\w+ +(\w+)", table, re.MULTILINE):
        yield Element(*row.groups())


def fault(program: Program) -> str | None:
    for output in program.outputs:
        if not answer(output, "dxil"):
            return answer(output, "errors") or "no answer"
        if wide := WIDE_TYPES.search(answer(output, "dxil")):
            return f"it needs an optional feature: {wide[1]}"
    if len(program.outputs) == 1:
        return None
    given = set(signature(program.outputs[0], "Output"))
    if not given:
        return "the vertex shader's signature was not read"
    taken = [element for element in signature(program.outputs[1], "Input") if element.semantic not in GENERATED]
    return next((f"the vertex shader has no {element}" for element in taken if element not in given), None)


def judge(programs: list[Program], what: str) -> bool:
    faults = {program.name: found for program in programs if (found := fault(program))}
    endless = [name for name, found in faults.items() if ENDLESS_LOOP in found]
    for name in endless:
        print(f"  left out, for an endless loop: {name}")
        del faults[name]
    return report(faults, len(programs) - len(endless), what)


def main() -> int:
    parser = new_parser(__doc__)
    parser.add_argument("--apart", action="store_true", help="also compare the stages as they are compiled without --link")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        out = arguments.keep or Path(temporary)
        alone = write_all(shaders(arguments.folders, *PROFILES), "hlsl", arguments.flags, out / "alone")
        print("linked:")
        linked = write_all(pairs(arguments.folders), "hlsl", arguments.flags, out / "linked")
        compile_all([output for program in alone + linked for output in program.outputs])
        by_source = {program.outputs[0].source: program.outputs[0] for program in alone}
        both_alone = [program for program in linked if all(output.source in by_source for output in program.outputs)]
        apart = [Program([by_source[output.source] for output in program.outputs], []) for program in both_alone]
        verdicts = [judge(alone, "shaders are accepted"), judge(linked, "linked pairs match")]
        if arguments.apart:
            verdicts.append(judge(apart, "pairs match when compiled apart"))
    return 0 if alone and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
