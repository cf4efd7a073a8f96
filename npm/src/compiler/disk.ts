// Node's own files and streams, as a host.

import fs from 'node:fs';
import { isatty } from 'node:tty';

import { encode, type Host } from './machine.js';

const CHUNK = 1 << 16;
const BAR_WIDTH = 40;
const CLEAR_LINE = '\r\x1b[K';

/** The module parses paths as Unix does, and so may put a folder in front of one that starts with a drive. */
const native = (path: string) => (process.platform === 'win32' ? path.replace(/^.*\/(?=[a-z]:\/)/i, '') : path);
export const portable = (path: string): string => (process.platform === 'win32' ? path.replaceAll('\\', '/') : path);

/** A pipe that Node has made non-blocking must be waited for. */
function whenReady(attempt: () => number): number {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function readUpTo(file: number, most: number): Uint8Array {
  const chunks: Uint8Array[] = [];
  for (let left = most; left > 0;) {
    const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK));
    const length = whenReady(() => fs.readSync(file, chunk));
    if (!length) break;
    chunks.push(chunk.subarray(0, length));
    left -= length;
  }
  return Buffer.concat(chunks);
}

function writeAll(file: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += whenReady(() => fs.writeSync(file, bytes, done));
}

function withFile<T>(path: string, flags: string, use: (file: number) => T): T {
  const file = fs.openSync(native(path), flags);
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

let shownPercent: number | undefined;

function showProgress(percent?: number): void {
  if (percent === shownPercent) return;
  shownPercent = percent;
  const bar = percent === undefined ? '' : `${'█'.repeat((percent * BAR_WIDTH) / 100).padEnd(BAR_WIDTH, '░')} ${percent}%`;
  writeAll(2, encode(CLEAR_LINE + bar));
}

export const disk: Host = {
  read: (path, most) => withFile(path, 'r', file => readUpTo(file, most)),
  readStdin: most => readUpTo(0, most),
  write: (path, contents) => fs.writeFileSync(native(path), contents),
  create: (path, contents) => fs.writeFileSync(native(path), contents, { flag: 'wx' }),
  settleLike: (path, model) => withFile(path, 'r+', file => {
    fs.fchmodSync(file, fs.statSync(native(model)).mode);
    fs.fsyncSync(file);
  }),
  rename: (from, to) => fs.renameSync(native(from), native(to)),
  remove: path => fs.unlinkSync(native(path)),
  createFolders: path => void fs.mkdirSync(native(path) || '.', { recursive: true }),
  list: folder => fs.readdirSync(native(folder)),
  canonical: path => portable(fs.realpathSync.native(native(path))),
  kind(path) {
    const stats = fs.statSync(native(path));
    if (!stats.isFile()) return stats.isDirectory() ? 'folder' : 'other';
    return stats.mode & 0o222 ? 'file' : 'read-only';
  },
  isLink: path => fs.lstatSync(native(path)).isSymbolicLink(),
  processId: () => process.pid,
  stdout: bytes => writeAll(1, bytes),
  stderr: bytes => writeAll(2, bytes),
  isTerminal: () => isatty(2) && !process.env.NO_COLOR,
  showProgress,
};

/** It lies beside the script. */
export const readModule = (): WebAssembly.Module =>
  new WebAssembly.Module(fs.readFileSync(new URL('glsl-compile.wasm', import.meta.url)));
