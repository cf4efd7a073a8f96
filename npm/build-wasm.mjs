// Builds the compiler as WebAssembly, after getting Rust's target for that if it is missing.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import process from 'node:process';
import { gzipSync } from 'node:zlib';

const TARGET = 'wasm32-unknown-unknown';
const FOLDER = path.resolve('..', process.env.CARGO_TARGET_DIR ?? 'target');
/** Where conda-forge's Rust goes, if it comes to that. */
const PREFIX = path.join(FOLDER, 'tools', 'rust-wasm');
const CONDA_PACKAGES = ['rust>=1.95', `rust-std-${TARGET}`];
const DOWNLOAD_MILLISECONDS = 600_000;

/** @type {(problem: string) => never} */
function fail(problem) {
  process.stderr.write(`error: ${problem}\ndist/capture.js is built; phone.js, the command and the library are not.\n`);
  process.exit(1);
}

function hasTarget() {
  const { status, stdout } = spawnSync('rustc', ['--print', 'target-libdir', '--target', TARGET], { cwd: '..', encoding: 'utf8' });
  return status === 0 && fs.existsSync(stdout.trim());
}

/** @type {(program: string, ...words: string[]) => boolean} */
function download(program, ...words) {
  process.stderr.write(`Rust's ${TARGET} target is missing; trying ${program}\n`);
  return spawnSync(program, words, { cwd: '..', stdio: 'inherit', timeout: DOWNLOAD_MILLISECONDS }).status === 0;
}

function usePrefix() {
  if (!fs.existsSync(path.join(PREFIX, 'lib', 'rustlib', TARGET))) return false;
  process.env.PATH = path.join(PREFIX, 'bin') + path.delimiter + process.env.PATH;
  return hasTarget();
}

// The `rustc` on the path need not be rustup's.
const getFromRustup = () => download('rustup', 'target', 'add', TARGET) && hasTarget();

/** @param {string} program */
const getFromConda = program =>
  download(program, 'create', '--yes', '--quiet', '--prefix', PREFIX, '--override-channels', '--channel', 'conda-forge', ...CONDA_PACKAGES)
  && usePrefix();

if (!(hasTarget() || usePrefix() || getFromRustup() || ['micromamba', 'conda'].some(getFromConda))) {
  fail(`there is no Rust with the ${TARGET} target, and neither rustup nor conda-forge could give one.\n`
    + `Install Rust 1.95 or later and run \`rustup target add ${TARGET}\`, or put micromamba on the path.`);
}
const flags = ['--locked', '--package', 'glsl-compile-wasm', '--profile', 'wasm', '--target', TARGET, '--target-dir', FOLDER];
// A panic names its source file, which would publish the builder's own folders.
const remapped = [process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'), FOLDER].map(folder => `--remap-path-prefix=${folder}=.`);
flags.push('--config', `target.${TARGET}.rustflags = ${JSON.stringify(remapped)}`);
if (spawnSync('cargo', ['build', ...flags], { cwd: '..', stdio: 'inherit' }).status !== 0) fail('`cargo build` failed.');

const module = fs.readFileSync(path.join(FOLDER, TARGET, 'wasm', 'glsl_compile_wasm.wasm'));
for (const output of ['build', 'dist']) fs.mkdirSync(output, { recursive: true });
fs.writeFileSync('dist/glsl-compile.wasm', module);
fs.writeFileSync('build/glsl-compile.wasm.gz', gzipSync(module, { level: 9 }));
fs.copyFileSync('../LICENSE', 'dist/LICENSE');
