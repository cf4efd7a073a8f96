import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

const NATIVE = process.env.GLSL_COMPILE ?? 'glsl-compile';
const COMMAND = path.resolve('dist/command.js');
const SCROLL = `precision mediump float;
uniform float time; // range(time, 0, 3600)
varying vec2 uv;
void main() { gl_FragColor = vec4(fract(uv.x + time)); }
`;
const TINT = 'precision highp float;\nvarying vec4 v;\nvoid main() { vec4 c = v * v; gl_FragColor = c * c * 0.5 + c * 0.25; }\n';

// The bundler must leave this import alone, since the built package is what is tested.
const { load }: typeof import('../src/compiler/node') = await import(pathToFileURL('dist/node.js').href);
const compiler = await load();
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'compiler-'));
after(() => fs.rmSync(root, { recursive: true }));

/** Runs a program in a new folder that has some files, and gives all that it printed and left there. */
function outcome(program: string[], args: string[], files: Record<string, string>, input = '') {
  const cwd = fs.mkdtempSync(path.join(root, 'run-'));
  Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(cwd, name), text));
  const [first = '', ...rest] = program;
  const { status, stdout, stderr } = spawnSync(first, [...rest, ...args], { cwd, input, encoding: 'latin1' });
  const names = fs.readdirSync(cwd, { recursive: true, encoding: 'utf8' }).filter(name => fs.statSync(path.join(cwd, name)).isFile());
  return { status, stdout, stderr, files: Object.fromEntries(names.map(name => [name, fs.readFileSync(path.join(cwd, name))])) };
}

test('the command does what the native one does', () => {
  const files = {
    'a.frag': SCROLL,
    'a.vert': '#include "place.glsl"\nvarying vec2 uv;\nvoid main() { gl_Position = place; uv = place.xy; }\n',
    'place.glsl': 'attribute vec4 place;\n',
    'tint.frag': TINT,
    'wrong.frag': 'void main() { gl_FragColor = tint; }\n',
  };
  const commands: [string, number][] = [
    ['a.frag -MD', 0],
    ['--link --emit wgsl --out-dir out/deep a.vert a.frag --reflect -', 0],
    ['--fix a.frag', 0],
    ['--check wrong.frag', 1],
    ['-fshader-stage=frag --emit hlsl -o - -', 0],
    ['compare a.frag --size 16 --max-error 1/255', 1],
    ['tune tint.frag --range v=0..1 --size 16 --write', 0],
    ['--no-such-flag', 2],
  ];
  for (const [command, status] of commands) {
    const ours = outcome([process.execPath, COMMAND], command.split(' '), files, TINT);
    assert.equal(ours.status, status, ours.stderr);
    assert.deepEqual(ours, outcome([NATIVE], command.split(' '), files, TINT), command);
  }
});

test('the library compiles to every output', () => {
  const request = { shaders: { 'shaders/a.frag': '#include "tint.glsl"' }, files: { 'shaders/tint.glsl': TINT } };
  assert.deepEqual([...compiler.compile('spirv', request).code['shaders/a.frag']?.slice(0, 4) ?? []], [3, 2, 35, 7]);
  const marks = { 'spvasm': /OpEntryPoint/, 'glsl-es': /^#version 100/, 'glsl': /^#version 450/, 'hlsl': /SV_Target/, 'msl': /metal/, 'wgsl': /@fragment/ };
  for (const emit of Object.keys(marks) as (keyof typeof marks)[]) {
    assert.match(compiler.compile(emit, request).code['shaders/a.frag'] ?? '', marks[emit]);
  }
  assert.throws(() => compiler.compile('spirv', { ...request, flags: ['--no-such-flag'] }), /unexpected argument/);
});

test('the library checks, compares, fixes and tunes', () => {
  const shaders = { 'a.frag': SCROLL };
  const { ok, messages } = compiler.check({ shaders });
  assert.deepEqual([ok, messages[0]?.severity, messages[0]?.line], [true, 'warning', 4]);
  const bound = ['--size=16', '--max-error=1/255'];
  assert.equal(compiler.compare({ shaders, flags: bound }).ok, false);

  const fixed = compiler.fix({ shaders });
  const drawn = compiler.compare({ shaders: fixed.edited, flags: bound });
  assert.deepEqual([fixed.messages, drawn.ok, drawn.results?.pixels, drawn.picture?.[0]], [[], true, 256, 0x89]);

  const tuned = compiler.tune({ shaders: { 'tint.frag': TINT }, flags: ['--range=v=0..1', '--size=16'] });
  assert.match(tuned.edited['tint.frag'] ?? '', /mediump/);
});

test('an edited file keeps its encoding and its line ends', () => {
  const marked = `\ufeff${SCROLL.replaceAll('\n', '\r\n')}`;
  const text = compiler.fix({ shaders: { 'a.frag': marked } }).edited['a.frag'] ?? '';
  assert.deepEqual([text.includes('highp'), text.replaceAll('highp ', '')], [true, marked]);
  const bytes = compiler.fix({ shaders: { 'a.frag': Buffer.from(marked, 'utf16le') } }).edited['a.frag'] ?? [];
  assert.equal(Buffer.from(bytes).toString('utf16le'), text);
});

test('deep input is compiled by the command, and refused by the library', () => {
  const deep = `uniform vec4 v; void main() { gl_Position = v${' + v'.repeat(90_000)}; }`;
  assert.equal(outcome([process.execPath, COMMAND], ['--check', 'a.vert'], { 'a.vert': deep }).status, 0);
  const { ok, messages } = compiler.check({ shaders: { 'a.vert': deep } });
  assert.deepEqual([ok, messages.map(({ code, file }) => [code, file])], [false, [['limit', 'a.vert']]]);
  assert.ok(compiler.check({ shaders: { 'a.frag': TINT } }).ok);
});
