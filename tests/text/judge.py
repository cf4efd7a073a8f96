#!/usr/bin/env python3
"""Has other compilers judge the text outputs of the shaders under some folders.

GLSL_COMPILE, GLSLANG and NAGA name the programs. It fails if a shader does not compile, if a judge rejects any output, if a
refusal has no line, or if the SPIR-V of a shader has 16-bit float arithmetic and a text output has none.
"""
import argparse
import ctypes
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

STAGES = {"vert": 0x8B31, "tesc": 0x8E88, "tese": 0x8E87, "geom": 0x8DD9, "frag": 0x8B30, "comp": 0x91B9}
HALF = {"glsl": r"float16_t|f16vec", "hlsl": r"\bhalf\d?\b", "msl": r"\bhalf\d?\b", "wgsl": r"\bf16\b|vec\dh"}
HLSL_FLAGS = ["-D", "-e", "main", "--hlsl-enable-16bit-types"]
CLANG = "clang++ -target aarch64-linux-gnu -std=c++17 -fdeclspec -fsyntax-only -nostdinc -w -ferror-limit=0 -xc++".split()


@dataclass
class Output:
    source: Path
    path: Path

    @property
    def stage(self) -> str:
        return self.source.suffix[1:]


Complaints = dict[Path, str]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


def each(outputs: list[Output], command: Callable[[Output], list[str | Path]]) -> Complaints:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda output: run(*command(output)), outputs)
        return {output.source: result.stdout for output, result in zip(outputs, results) if result.returncode}


def glslang(outputs: list[Output], *flags: str) -> Complaints:
    program = os.environ.get("GLSLANG", "glslangValidator")
    return each(outputs, lambda it: [program, "-V", *flags, "-S", it.stage, it.path, "-o", f"{it.path}.spv"])


def naga(outputs: list[Output]) -> Complaints:
    return each(outputs, lambda it: [os.environ.get("NAGA", "naga"), it.path])


def offsets(members: list[dict[str, Any]], text: str, path: str, base: int) -> Iterator[tuple[str, int]]:
    """Each member that kept its name, by way of the last element of each array and matrix."""
    for member in members:
        if re.search(rf"^    \w+ {member['name']}[\[;]", text, re.MULTILINE):
            here, offset = path + member["name"], base + member["offset"]
            for dimension in member.get("array", []):
                last = (dimension.get("length") or 2) - 1
                here, offset = f"{here}[{last}]", offset + last * dimension["stride"]
            yield here, offset
            yield from offsets(member.get("members", []), text, here + ".", offset)


def layout_assertions(output: Output, text: str) -> Iterator[str]:
    reflection = json.loads((output.path.parent / "reflection.json").read_text())
    shader = next(shader for shader in reflection["shaders"] if Path(shader["file"]) == output.source)
    for resource in shader.get("resources", []):
        block = resource["name"].removeprefix("gl_")
        if f"struct {block} {{" in text:
            for path, offset in offsets(resource.get("members", []), text, "", 0):
                yield f"static_assert(__builtin_offsetof({block}, {path}) == {offset});\n"


def clang(outputs: list[Output]) -> Complaints:
    """One translation unit holds them all, since the header takes longer than any shader."""
    unit = "#include <metal_stdlib>\n"
    for index, output in enumerate(outputs):
        text = output.path.read_text()
        unit += f'namespace shader{index} {{\n#line 1 "{output.source}"\n{text}{"".join(layout_assertions(output, text))}}}\n'
    with tempfile.NamedTemporaryFile("w") as file:
        print(unit, file=file, flush=True)
        result = run(*CLANG, "-I", Path(__file__).parent, file.name)
    errors = re.findall(r"^(.+?):\d+:\d+: (?:fatal )?error: .*\n.*", result.stdout, re.MULTILINE)
    first = lambda name: re.search(rf"^{re.escape(name)}:\d+:\d+: (fatal )?error.*\n.*", result.stdout, re.MULTILINE)[0]
    return {Path(name): first(name) for name in errors} or ({Path("clang"): result.stdout} if result.returncode else {})


def mesa(outputs: list[Output]) -> Complaints:
    """Only a shader whose source Mesa compiles counts."""
    os.environ.update(EGL_PLATFORM="surfaceless", MESA_SHADER_CACHE_DISABLE="true", LIBGL_ALWAYS_SOFTWARE="1")
    egl, pointer = ctypes.CDLL("libEGL.so.1"), ctypes.c_void_p
    egl.eglGetDisplay.restype = egl.eglCreateContext.restype = egl.eglGetProcAddress.restype = pointer
    display = pointer(egl.eglGetDisplay(None))
    version_3 = (ctypes.c_int * 3)(0x3098, 3, 0x3038)
    context = egl.eglInitialize(display, None, None) and egl.eglCreateContext(display, None, None, version_3)
    if not context or not egl.eglMakeCurrent(display, None, None, pointer(context)):
        sys.exit("there is no OpenGL ES context")

    def gl(name: str, *arguments: object) -> int:
        return ctypes.CFUNCTYPE(ctypes.c_uint)(egl.eglGetProcAddress(name.encode()))(*arguments)

    def complaint(stage: str, path: Path) -> str | None:
        shader, status, log = gl("glCreateShader", STAGES[stage]), ctypes.c_int(), ctypes.create_string_buffer(2000)
        gl("glShaderSource", shader, 1, (ctypes.c_char_p * 1)(path.read_bytes()), None)
        gl("glCompileShader", shader)
        gl("glGetShaderiv", shader, 0x8B81, ctypes.byref(status))
        gl("glGetShaderInfoLog", shader, len(log), None, log)
        gl("glDeleteShader", shader)
        return None if status.value else log.value.decode(errors="replace")

    counted = [output for output in outputs if complaint(output.stage, output.source) is None]
    print(f"  Mesa compiles the source of {len(counted)}")
    found = {output.source: complaint(output.stage, output.path) for output in counted}
    return {source: log for source, log in found.items() if log is not None}


JUDGES: dict[str, Callable[[list[Output]], Complaints]] = {
    "glsl": glslang,
    "hlsl": lambda outputs: glslang(outputs, *HLSL_FLAGS),
    "msl": clang,
    "wgsl": naga,
    "gles": mesa,
}


def compile_all(sources: list[Path], kind: str, flags: list[str], out: Path) -> tuple[list[Output], dict[Path, Any]]:
    """The outputs, and the first error of each source that has none."""
    emit = "glsl" if kind == "gles" else kind
    outputs, errors = [], {}
    # Files in different folders may share a name.
    for index, folder in enumerate(sorted({source.parent for source in sources})):
        here, to = [source for source in sources if source.parent == folder], out / kind / str(index)
        to.mkdir(parents=True, exist_ok=True)
        extra = {"gles": ["--target-env=opengles"], "msl": ["--reflect", to / "reflection.json"]}.get(kind, [])
        command = [os.environ["GLSL_COMPILE"], "-w", "--message-format=json", "--emit", emit, *flags, "--out-dir", to]
        result = run(*command, *extra, *here)
        if result.returncode not in (0, 1):
            sys.exit(f"--emit {emit} failed in {folder}:\n{result.stdout}")
        for line in result.stdout.splitlines():
            errors.setdefault(Path(json.loads(line)["file"]), json.loads(line))
        here = [source for source in here if source not in errors]
        if kind == "msl" and result.returncode and here:
            run(*command, *extra, *here)
        outputs += [Output(source, to / f"{source.name}.{emit}") for source in here]
    return outputs, errors


def has_half_arithmetic(assembly: str) -> bool:
    halves = re.findall(r"(%\w+) = OpTypeFloat 16", assembly)
    halves += [vector for half in halves for vector in re.findall(rf"(%\w+) = OpTypeVector {half} ", assembly)]
    return any(re.search(rf"= Op(FAdd|FSub|FMul|FDiv|Dot|ExtInst) {half} ", assembly) for half in halves)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--kinds", default=",".join(JUDGES))
    parser.add_argument("--flags", default="", help="for glsl-compile")
    parser.add_argument("--sample", type=int, help="judge only this many shaders, chosen with a fixed seed")
    parser.add_argument("--most-refused", type=float, default=100, help="in percent")
    parser.add_argument("--keep", type=Path, help="a folder for the outputs")
    arguments = parser.parse_args()
    sources = sorted(path for folder in arguments.folders for path in folder.rglob("*") if path.suffix[1:] in STAGES)
    # A golden test of diagnostics is not meant to compile.
    sources = [path for path in sources if not path.with_name(f"{path.name}.stderr").exists()]
    if arguments.sample:
        sources = random.Random(0).sample(sources, min(arguments.sample, len(sources)))
    with tempfile.TemporaryDirectory() as temporary:
        out, flags = arguments.keep or Path(temporary), arguments.flags.split()
        assemblies, errors = compile_all(sources, "spvasm", flags, out)
        for source, error in errors.items():
            print(f"FAIL {source} does not compile: {error['message']}")
        is_good = bool(assemblies) and not errors
        with_halves = {output.source for output in assemblies if has_half_arithmetic(output.path.read_text())}
        for kind in arguments.kinds.split(","):
            stages = STAGES if kind in ("glsl", "gles") else ("vert", "frag", "comp")
            inputs = [output.source for output in assemblies if output.stage in stages]
            outputs, refusals = compile_all(inputs, kind, flags, out)
            print(f"{kind}: {len(outputs)} written, {len(refusals)} refused", flush=True)
            for message, count in Counter(error["message"] for error in refusals.values()).most_common():
                print(f"  {count:4} {message}")
            complaints = JUDGES[kind](outputs)
            for source, error in refusals.items():
                if error["code"] != "unsupported-in-target" or not error.get("line"):
                    complaints[source] = f"an unclear refusal: {error}"
            for output in outputs:
                code = re.sub(r"^(//|#|enable).*", "", output.path.read_text(), flags=re.MULTILINE)
                if output.source in with_halves and kind in HALF and not re.search(HALF[kind], code):
                    complaints[output.source] = "only the SPIR-V has 16-bit floats"
            for source, complaint in complaints.items():
                print(f"FAIL {kind} {source}\n{complaint[:600].strip()}")
            print(f"  {len(complaints)} failed; {len(with_halves & {it.source for it in outputs})} have 16-bit floats in SPIR-V")
            is_good &= not complaints and 100 * len(refusals) <= arguments.most_refused * len(inputs)
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
