#!/usr/bin/env python3
"""Has Dawn, the WebGPU of Chrome, create a pipeline for each compute shader and each linked pair under some folders.
It compiles the other vertex and fragment shaders as modules.

Each gets a device with only the features that its reflection lists. Dawn's null back end has only the default limits, so
a pipeline whose reflection asks for more must be refused, and for a limit that the reflection gives.

GLSL_COMPILE names the program. Run `npm install` in the folder `dawn` first.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True

from programs import Program, new_parser, pairs, report, shaders, write_all

Json = dict[str, Any]

STAGES = {"vert": "vertex", "frag": "fragment", "comp": "compute"}
# By the first letter of a scalar type. An attachment has four lanes, as an application's usually does.
VERTEX_FORMATS = {"f": "float32x4", "i": "sint32x4", "u": "uint32x4"}
ATTACHMENT_FORMATS = {"f": "rgba8unorm", "i": "rgba8sint", "u": "rgba8uint"}
# More than this many attachments of floats fit a pixel only with fewer lanes.
MOST_WIDE_ATTACHMENTS = 4


def locations(variables: list[Json]) -> dict[int, str]:
    """The first letter of the scalar type at each location."""
    located = [variable for variable in variables if "location" in variable and variable["used"]]
    return {it["location"] + step: it["scalar"][0] for it in located for step in range(it["location_count"])}


def render_state(program: Program) -> Json:
    vertex, fragment = program.reflections
    inputs = locations(vertex.get("inputs", []))
    attributes = [{"shaderLocation": at, "offset": 0, "format": VERTEX_FORMATS[kind]} for at, kind in inputs.items()]
    outputs = locations(fragment.get("outputs", []))
    if any(variable["name"] == "gl_FragData" for variable in fragment.get("outputs", [])):
        # The application attaches only those that the shader names.
        named = re.findall(r"@location\((\d+)\) FragData", program.outputs[1].path.read_text())
        outputs = {int(location): "f" for location in named}
    formats = ATTACHMENT_FORMATS | ({"f": "rg8unorm"} if len(outputs) > MOST_WIDE_ATTACHMENTS else {})
    count = max(outputs, default=-1) + 1
    return {"attributes": attributes, "formats": [formats[outputs[at]] if at in outputs else None for at in range(count)]}


def job(program: Program) -> Json:
    features = {feature for reflection in program.reflections for feature in reflection.get("required_features", [])}
    code = {STAGES[output.stage]: output.path.read_text() for output in program.outputs}
    return {"features": sorted(features), "code": code, "render": render_state(program) if len(code) == 2 else None}


def needed_limits(program: Program) -> list[tuple[str, int]]:
    return [limit for reflection in program.reflections for limit in reflection.get("required_limits", {}).items()]


def fault(program: Program, error: str | None) -> str | None:
    limits = needed_limits(program)
    is_pipeline = len(program.outputs) == 2 or program.outputs[0].stage == "comp"
    if not limits or not is_pipeline:
        return error
    # Dawn names an index, which is one less than the count that the limit is, or else the count.
    numbers = {int(number) for number in re.findall(r"\d+", error or "")}
    is_for_limit = error and not error.startswith("module") and any({value, value - 1} & numbers for _, value in limits)
    return None if is_for_limit else f"the reflection asks for {dict(limits)}, but Dawn says: {error or 'nothing'}"


def judge(programs: list[Program], what: str) -> bool:
    script = Path(__file__).with_name("dawn") / "create.js"
    jobs = json.dumps([job(program) for program in programs])
    errors = json.loads(subprocess.run(["node", script], input=jobs, text=True, stdout=subprocess.PIPE, check=True).stdout)
    faults = {it.name: found for it, error in zip(programs, errors, strict=True) if (found := fault(it, error))}
    for program in programs:
        if limits := needed_limits(program):
            print(f"  {program.name} needs {dict(limits)}")
    return report(faults, len(programs), what)


def main() -> int:
    arguments = new_parser(__doc__).parse_args()
    rows = {
        "compute pipelines": shaders(arguments.folders, "comp"),
        "render pipelines": pairs(arguments.folders),
        "vertex and fragment modules": shaders(arguments.folders, "vert", "frag"),
    }
    is_good = any(rows.values())
    with tempfile.TemporaryDirectory() as temporary:
        for what, groups in rows.items():
            out = (arguments.keep or Path(temporary)) / what.split()[0]
            is_good &= judge(write_all(groups, "wgsl", arguments.flags, out), f"{what} are accepted")
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
