// The scene that is being written. docs/scenes.md describes its format.

import { strToU8, zipSync } from 'fflate';

import type { Sources } from './tracker';

export type Size = [width: number, height: number, depth: number];

export interface Image {
  file: string;
  format: string;
}

export interface Texture {
  kind: string;
  format: string;
  size: Size;
  levels: (Image | null)[];
}

export interface Attachment {
  texture: number;
  level: number;
  layer: number;
}

export interface Target {
  colors: (Attachment | null)[];
  depth?: Attachment;
  stencil?: Attachment;
}

export type Command = { clear: object } | { draw: object };

export type Step = { pass: Target & { commands: Command[] } } | { upload: object } | { copy: object } | { mipmaps: number };

export interface Frame {
  steps: Step[];
  picture: number;
  recorded: Image;
}

/** Each is a little under the format's own limit. */
const MOST = { bytes: 1000 << 20, files: 65000, texels: 1 << 27, programs: 4096, 'bytes of JSON': 100 << 20 };

/** The scene has no room for more. */
export class Full extends Error {}

/** JSON has no way to write a NaN or an infinity as a number. */
const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, it: unknown) => (typeof it === 'number' && !Number.isFinite(it) ? String(it) : it));

const keyOf = ({ vertex, fragment }: Sources): string => `${vertex}\0${fragment}`;

export class Scene {
  frames: Frame[] = [];
  readonly leftOut = new Set<string>();
  private readonly textures: Texture[] = [];
  private readonly programs = new Map<string, { index: number; vertex: string; fragment: string }>();
  private readonly files = new Map<string, Uint8Array>();
  private readonly used = { bytes: 0, files: 0, texels: 0, programs: 0, 'bytes of JSON': 0 };
  private readonly most: typeof MOST;

  constructor(mostBytes: number) {
    this.most = { ...MOST, bytes: Math.min(mostBytes, MOST.bytes) };
  }

  /** Throws, before anything large is made, if there is no room. */
  spend(what: keyof typeof MOST, amount: number): void {
    if (this.used[what] + amount > this.most[what]) throw new Full(`${this.most[what]} ${what}`);
    this.used[what] += amount;
  }

  /** `make` gives `length` bytes that nothing will change. */
  addFile(length: number, make: () => Uint8Array, name = `data/${this.used.files}`): string {
    this.spend('files', 1);
    this.spend('bytes', length);
    this.files.set(name, make());
    return name;
  }

  /** Gives its number. */
  addTexture(texture: Texture): number {
    return this.textures.push(texture) - 1;
  }

  hasProgram(sources: Sources): boolean {
    return this.programs.has(keyOf(sources));
  }

  /** Gives its number. Programs with the same sources share one. */
  addProgram(sources: Sources): number {
    const key = keyOf(sources);
    const known = this.programs.get(key);
    if (known) return known.index;
    this.spend('programs', 1);
    const index = this.programs.size;
    const add = (source: string, extension: string) => {
      const bytes = strToU8(source);
      return this.addFile(bytes.length, () => bytes, `programs/${index}.${extension}`);
    };
    this.programs.set(key, { index, vertex: add(sources.vertex, 'vert'), fragment: add(sources.fragment, 'frag') });
    return index;
  }

  /** Counts something that will be in the description against the limits. */
  described<T>(value: T): T {
    const { length } = toJson(value);
    this.spend('bytes of JSON', length);
    this.spend('bytes', length);
    return value;
  }

  /** Halves the frames, and keeps the last. One that goes leaves its steps to the next, which may build on them. */
  thin(): void {
    let left: Step[] = [];
    this.frames = this.frames.filter((frame, index, { length }) => {
      const isKept = (length - index) % 2 === 1;
      if (isKept) frame.steps = left.concat(frame.steps);
      else this.removeFile(frame.recorded.file);
      left = isKept ? [] : frame.steps;
      return isKept;
    });
  }

  private removeFile(name: string): void {
    this.used.bytes -= this.files.get(name)?.length ?? 0;
    this.files.delete(name);
  }

  toArchive(): Uint8Array {
    const programs = [...this.programs.values()].map(({ vertex, fragment }) => ({ vertex, fragment }));
    const json = toJson({ version: 1, left_out: [...this.leftOut], programs, textures: this.textures, frames: this.frames });
    return zipSync({ 'scene.json': strToU8(json), ...Object.fromEntries(this.files) }, { level: 1, mtime: '2000-01-01' });
  }
}
