#!/usr/bin/env python3
"""Links programs with glsl-compile and with Mesa, and compares OpenGL's view of them and the varyings that they pass.

    [PEERS=prefix] against_mesa.py [--varyings] FOLDER...

Files with one folder and stem form a program. Each resource that Mesa lists must be in ours, with the same properties.
The exceptions are counted apart: the layout of a block that leaves its layout to the implementation, and the stages of a
uniform whose arithmetic Mesa has moved to a stage that never names it. With --varyings, the components that each stage passes on are
counted too: ours from --stats, and Mesa's from the NIR that it hands its driver, which needs Mesa 25 or later.
PEERS may name a conda prefix that holds one.
"""
import argparse
import collections
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SHADER_TYPES = {"vert": 0x8B31, "tesc": 0x8E88, "tese": 0x8E87, "geom": 0x8DD9, "frag": 0x8B30, "comp": 0x91B9}
LINK_STATUS, ACTIVE_RESOURCES = 0x8B82, 0x92F5
TYPED = {"gl_type": 0x92FA, "array_size": 0x92FB}
PLACED = {"offset": 0x92FC, "array_stride": 0x92FE, "matrix_stride": 0x92FF, "is_row_major": 0x9300}
BUFFER = {"binding": 0x9302, "data_size": 0x9303}
INTERFACES = {
    "uniforms": (0x92E1, TYPED | PLACED),
    "uniform_blocks": (0x92E2, BUFFER),
    "inputs": (0x92E3, TYPED),
    "outputs": (0x92E4, TYPED),
    "buffer_variables": (0x92E5, TYPED | PLACED | {"top_level_array_size": 0x930C, "top_level_array_stride": 0x930D}),
    "storage_blocks": (0x92E6, BUFFER),
}
STAGES = ["vertex", "tessellation_control", "tessellation_evaluation", "geometry", "fragment", "compute"]
REFERENCED_BY_VERTEX = 0x9306
# Mesa lists these builtins under the names that it lowers them to.
MESA_NAMES = {"gl_VertexIDMESA": "gl_VertexID"}

DIFFERS = "programs whose view differs"

Resource = dict[str, Any]


class Mesa:
    def __init__(self) -> None:
        os.environ.update(EGL_PLATFORM="surfaceless", MESA_SHADER_CACHE_DISABLE="true", GALLIUM_DRIVER="llvmpipe")
        os.environ["ST_DEBUG"] = "nir"
        library = "libEGL.so.1"
        if prefix := os.environ.get("PEERS"):
            os.environ["__EGL_VENDOR_LIBRARY_DIRS"] = f"{prefix}/share/glvnd/egl_vendor.d"
            library = f"{prefix}/lib/{library}"
        self.egl = egl = ctypes.CDLL(library)
        egl.eglGetDisplay.restype = egl.eglCreateContext.restype = egl.eglGetProcAddress.restype = ctypes.c_void_p
        display = ctypes.c_void_p(egl.eglGetDisplay(None))
        egl.eglInitialize(display, None, None)
        # A desktop context takes ES shaders too, and some builds offer no other.
        for api, version in ((0x30A0, 3), (0x30A2, 4)):
            egl.eglBindAPI(api)
            if context := egl.eglCreateContext(display, None, None, (ctypes.c_int * 3)(0x3098, version, 0x3038)):
                egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(context))
                return
        sys.exit("there is no OpenGL context")

    def gl(self, name: str, *arguments: object) -> int:
        return int(ctypes.CFUNCTYPE(ctypes.c_uint)(self.egl.eglGetProcAddress(f"gl{name}".encode()))(*arguments))

    def number(self, name: str, *arguments: object) -> int:
        result = ctypes.c_int()
        self.gl(name, *arguments, ctypes.byref(result))
        return result.value

    def link(self, files: list[Path]) -> tuple[int, str] | None:
        """The program, and the NIR that Mesa has printed for it."""
        program = self.gl("CreateProgram")
        for path in files:
            shader, text = self.gl("CreateShader", SHADER_TYPES[path.suffix[1:]]), path.read_bytes()
            text = text if re.search(rb"(?m)^\s*#\s*version", text) else b"#version 100\n" + text
            self.gl("ShaderSource", shader, 1, (ctypes.c_char_p * 1)(text), None)
            self.gl("CompileShader", shader)
            self.gl("AttachShader", program, shader)
        with tempfile.TemporaryFile() as printed:
            standard_error = os.dup(2)
            os.dup2(printed.fileno(), 2)
            self.gl("LinkProgram", program)
            os.dup2(standard_error, 2)
            os.close(standard_error)
            printed.seek(0)
            return (program, printed.read().decode()) if self.number("GetProgramiv", program, LINK_STATUS) else None

    def resources(self, program: int, interface: int, properties: dict[str, int]) -> dict[str, Resource]:
        def ask(index: int, what: int) -> int:
            return self.number("GetProgramResourceiv", program, interface, index, 1, (ctypes.c_uint * 1)(what), 1, None)

        found = {}
        for index in range(self.number("GetProgramInterfaceiv", program, interface, ACTIVE_RESOURCES)):
            name = ctypes.create_string_buffer(2048)
            self.gl("GetProgramResourceName", program, interface, index, len(name), None, name)
            resource: Resource = {key: ask(index, what) for key, what in properties.items()}
            resource["stages"] = {stage for at, stage in enumerate(STAGES) if ask(index, REFERENCED_BY_VERTEX + at)}
            found[MESA_NAMES.get(name.value.decode(), name.value.decode())] = resource
        return found


def differences(theirs: dict[str, Resource], listed: list[Resource]) -> list[tuple[str, str]]:
    """Each with the property that it is about."""
    ours, found = {resource["name"]: resource for resource in listed}, []
    for name, resource in theirs.items():
        if name not in ours:
            found.append(("name", f"{name} is missing"))
            continue
        for key, wanted in resource.items():
            own: Any = -1 if ours[name][key] is None else ours[name][key]
            if not (wanted <= set(own) if key == "stages" else wanted == own):
                is_moved = key == "stages" and own == ["fragment"]
                found.append(("moved" if is_moved else key, f"{name} has {key} {own}, and in Mesa {wanted}"))
    return found


def verdict(key: str, files: list[Path]) -> str:
    if key == "moved":
        return "programs where Mesa moves a uniform's work"
    if key in [*PLACED, "data_size"] and not any(re.search(rb"std(140|430)", path.read_bytes()) for path in files):
        return "programs that differ in a shared or packed layout"
    return DIFFERS


def mesa_components(nir: str) -> int:
    """Those that the stages before the fragment shader write for the next, without builtins."""
    total = 0
    for stage in nir.split("NIR before handing off to driver:")[1:]:
        outputs = re.findall(r"decl_var .*shader_out .*? \w+((?:\[\d+\])*) \S+ \(VARYING_SLOT_(VAR|PATCH)\d+\.(\w+)", stage)
        for lengths, kind, lanes in outputs:
            is_per_vertex = "MESA_SHADER_TESS_CTRL" in stage.split("\n")[1] and kind == "VAR"
            count = len(lanes)
            for length in re.findall(r"\d+", lengths)[is_per_vertex:]:
                count *= int(length)
            total += count
        total += moved_to_position(stage)
    return total


def moved_to_position(stage: str) -> int:
    """Before another stage that makes vertices, Mesa puts a varying in the slot of an unused gl_Position."""
    moved = re.search(r"decl_var shader_out .* (?!gl_Position)(\S+) \(VARYING_SLOT_POS\.", stage)
    if not moved:
        return 0
    pointers = set(re.findall(rf"(%\d+) = deref_var &{re.escape(moved[1])} ", stage))
    pointers |= {element for element, array in re.findall(r"(%\d+) = deref_array &\(\*(%\d+)\)", stage) if array in pointers}
    stores = re.findall(r"@store_deref \((%\d+),.*wrmask=(\w+)", stage)
    return len({lane for pointer, mask in stores if pointer in pointers for lane in mask})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--varyings", action="store_true")
    arguments = parser.parse_args()
    programs = collections.defaultdict(list)
    for path in sorted(path for folder in arguments.folders for path in folder.rglob("*")):
        if path.suffix[1:] in SHADER_TYPES:
            programs[path.with_suffix("")].append(path)
    mesa, tally = Mesa(), collections.Counter[str]()
    with tempfile.TemporaryDirectory() as work:
        view, stats = Path(work, "view.json"), Path(work, "stats.json")
        for name, files in programs.items():
            command = [os.environ["GLSL_COMPILE"], "--link", "--check", "--dialect=gles", "-w"]
            command += [f"--reflect-opengl={view}", f"--stats={stats}", *map(str, files)]
            ours = subprocess.run(command, capture_output=True, check=False)
            if ours.returncode not in (0, 1):
                sys.exit(f"{name}: {ours.stderr.decode()}")
            if ours.returncode or not (linked := mesa.link(files)):
                continue
            listed, found = json.loads(view.read_text()), []
            for key, (interface, properties) in INTERFACES.items():
                theirs = mesa.resources(linked[0], interface, properties)
                found += differences(theirs, listed[key])
                tally.update({"resources in Mesa": len(theirs), "resources in ours": len(listed[key])})
            tally.update({"programs", *(verdict(key, files) for key, _ in found)})
            faults = [text for key, text in found if verdict(key, files) == DIFFERS]
            if arguments.varyings:
                own = sum(shader["varying_outputs"] for shader in json.loads(stats.read_text())["shaders"])
                passed = mesa_components(linked[1])
                tally.update({"components in Mesa": passed, "components in ours": own})
                tally.update({"programs that pass more": own > passed, "programs that pass fewer": own < passed})
                faults += [f"passes {own} components, and in Mesa {passed}"] * (own > passed)
            for fault in faults:
                print(f"{name}: {fault}")
    for key, count in tally.items():
        print(f"{count:7} {key}")
    return 1 if tally[DIFFERS] or tally["programs that pass more"] or not tally else 0


if __name__ == "__main__":
    sys.exit(main())
