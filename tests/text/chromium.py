#!/usr/bin/env python3
"""Has Chromium's WebGL compile the shaders under some folders, and their GLSL ES outputs.

Each is tried in WebGL 1 and 2, with every extension and with none. It fails if Chromium takes a source and not its output,
or if it and `--target-env=webgl1` or `webgl2` disagree about a source. GLSL_COMPILE and CHROMIUM name the programs.
"""
import argparse
import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# What each context says of one text: its error, or None if it compiles.
Verdicts = dict[str, str | None]

PAGE = """<!doctype html><meta charset="utf-8"><pre id="verdicts"></pre><script src="shaders.js"></script><script>
const verdicts = shaders.map(() => ({}));
for (const kind of ['webgl1', 'webgl2']) {
  for (const extensions of ['all', 'no']) {
    const gl = document.createElement('canvas').getContext(kind == 'webgl1' ? 'webgl' : kind);
    if (extensions == 'all') gl.getSupportedExtensions().forEach(name => gl.getExtension(name));
    shaders.forEach(([stage, text], index) => {
      const shader = gl.createShader(stage == 'vert' ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      const compiles = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
      verdicts[index][`${kind} with ${extensions} extensions`] = compiles ? null : gl.getShaderInfoLog(shader);
      gl.deleteShader(shader);
    });
  }
}
document.getElementById('verdicts').textContent = JSON.stringify(verdicts);
</script>"""


def ask_chromium(shaders: list[tuple[str, str]], folder: Path) -> list[Verdicts]:
    """One run of the browser judges every stage and text."""
    (folder / "shaders.js").write_text(f"const shaders = {json.dumps(shaders)};")
    (folder / "page.html").write_text(PAGE)
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--disable-gpu-watchdog"]
    flags += ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", f"--user-data-dir={folder / 'profile'}"]
    command = [os.environ.get("CHROMIUM", "chromium"), *flags, "--dump-dom", (folder / "page.html").as_uri()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(r'<pre id="verdicts">(.+?)</pre>', result.stdout, re.DOTALL)
    if not found:
        sys.exit(f"Chromium gave no verdicts:\n{result.stderr[-2000:]}")
    verdicts: list[Verdicts] = json.loads(html.unescape(found[1]))
    return verdicts


def compile_all(sources: list[Path], flags: list[str], out: Path) -> dict[Path, str]:
    """The output of each source that has one."""
    outputs: dict[Path, str] = {}
    # Files in different folders may share a name.
    for index, folder in enumerate(sorted({source.parent for source in sources})):
        here, to = [source for source in sources if source.parent == folder], out / str(index)
        command = [os.environ["GLSL_COMPILE"], "-w", "--emit=glsl", *flags, "--out-dir", str(to), *map(str, here)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 1):
            sys.exit(f"glsl-compile failed in {folder}:\n{result.stderr}")
        paths = {source: to / f"{source.name}.glsl" for source in here}
        outputs |= {source: path.read_text() for source, path in paths.items() if path.exists()}
    return outputs


def judge(context: str, of_sources: dict[Path, Verdicts], of_outputs: dict[Path, Verdicts], ours: set[Path]) -> bool:
    """`ours` are the sources that glsl-compile takes for this version of WebGL."""
    taken = {source for source, verdicts in of_sources.items() if verdicts[context] is None}
    complaints = {source: of_outputs[source][context] if source in of_outputs else None for source in taken}
    faults = {source: f"its output is refused: {log}" for source, log in complaints.items() if log is not None}
    print(f"{context}: takes {len(taken)} sources, and {len(taken & of_outputs.keys()) - len(faults)} of their outputs")
    faults |= {source: "only glsl-compile refuses it" for source in taken - ours}
    if "all" in context:
        faults |= {source: f"only Chromium refuses it: {of_sources[source][context]}" for source in ours - taken}
    for source, fault in sorted(faults.items()):
        print(f"FAIL {source}: {fault[:400].strip()}")
    return bool(taken) and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--flags", default="", help="for glsl-compile")
    arguments = parser.parse_args()
    found = sorted(path for folder in arguments.folders for path in folder.rglob("*") if path.suffix in (".vert", ".frag"))
    texts = {source: source.read_text(encoding="utf-8-sig", errors="replace") for source in found}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        outputs = {
            env: compile_all(found, [f"--target-env={env}", *arguments.flags.split()], folder / env)
            for env in ("opengles", "webgl1", "webgl2")
        }
        # They are the same text, unless only WebGL's rules let the source compile.
        written = outputs["webgl2"] | outputs["webgl1"] | outputs["opengles"]
        verdicts = ask_chromium([(path.suffix[1:], text) for path, text in [*texts.items(), *written.items()]], folder)
    of_sources, of_outputs = dict(zip(texts, verdicts)), dict(zip(written, verdicts[len(texts):]))
    results = [judge(context, of_sources, of_outputs, set(outputs[context.split()[0]])) for context in verdicts[0]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
