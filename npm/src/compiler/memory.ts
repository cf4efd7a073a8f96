// A host whose files are in memory.

import { encode, type FileKind, type Host } from './machine.js';

/** Contents by path, with `/` between folders. */
export type Files = Record<string, string | Uint8Array>;

/** Where to look for a file that is not in memory. It is only read. */
export type Backing = Pick<Host, 'read' | 'kind'>;

/** The one name of a path. The working folder is the root, although `..` can leave it. */
export function normalize(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && (parts.at(-1) ?? '..') !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

function missing(): never {
  throw new Error('ENOENT: no such file');
}

export class MemoryHost implements Host {
  private readonly given: Map<string, Uint8Array>;
  /** What the run has written, by normalised path. */
  readonly written = new Map<string, Uint8Array>();
  readonly out: Uint8Array[] = [];
  readonly err: Uint8Array[] = [];

  constructor(files: Files, private readonly backing?: Backing) {
    const entries = Object.entries(files);
    this.given = new Map(entries.map(([path, it]) => [normalize(path), typeof it === 'string' ? encode(it) : it]));
  }

  private find(path: string): Uint8Array | undefined {
    return this.written.get(normalize(path)) ?? this.given.get(normalize(path));
  }

  read(path: string, most: number): Uint8Array {
    return this.find(path)?.subarray(0, most) ?? this.backing?.read(path, most) ?? missing();
  }

  readStdin(): Uint8Array {
    return new Uint8Array();
  }

  write(path: string, contents: Uint8Array): void {
    this.written.set(normalize(path), contents);
  }

  create(path: string, contents: Uint8Array): void {
    if (this.find(path)) throw new Error('EEXIST: the file exists');
    this.write(path, contents);
  }

  rename(from: string, to: string): void {
    const contents = this.find(from) ?? missing();
    this.remove(from);
    this.write(to, contents);
  }

  remove(path: string): void {
    this.written.delete(normalize(path));
  }

  list(folder: string): string[] {
    const prefix = normalize(folder) && `${normalize(folder)}/`;
    const inside = [...this.given.keys(), ...this.written.keys()].filter(path => path.startsWith(prefix));
    return [...new Set(inside.map(path => path.slice(prefix.length).replace(/\/.*/s, '')))];
  }

  canonical(path: string): string {
    this.kind(path);
    return `/${normalize(path)}`;
  }

  kind(path: string): FileKind {
    if (this.find(path)) return 'file';
    if (!normalize(path) || this.list(path).length) return 'folder';
    return this.backing?.kind(path) ?? missing();
  }

  stdout(bytes: Uint8Array): void {
    this.out.push(bytes);
  }

  stderr(bytes: Uint8Array): void {
    this.err.push(bytes);
  }

  // Memory has no permissions and no links, and a folder is there when a file is in it.
  settleLike = (): void => undefined;
  createFolders = (): void => undefined;
  isLink = (): boolean => false;
  processId = (): number => 0;
  isTerminal = (): boolean => false;
  showProgress = (): void => undefined;
}
