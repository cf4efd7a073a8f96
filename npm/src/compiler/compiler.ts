// The library. Each method runs the command on files in memory, so the command's flags are the only options there are.

import { decode, encode, execute, TooDeepError } from './machine.js';
import { type Backing, type Files, MemoryHost, normalize } from './memory.js';

export type { Files };

/** A piece of source. Lines and columns count from 1, and the end is just past the last character. */
export interface Place {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

/** An error or a warning, as `--message-format=json` gives it. */
export interface Message extends Place {
  severity: 'error' | 'warning';
  /** A stable name, such as `half-overflow`. */
  code: string;
  message: string;
  labels: (Place & { message: string })[];
  notes: string[];
  help: string | null;
  /** The cure. `start` and `end` count bytes. */
  edits: (Place & { start: number; end: number; text: string })[];
}

export interface Request<Contents extends string | Uint8Array = string | Uint8Array> {
  /** The inputs, in order. A name gives its stage, as `a.frag` does. `compare` and `tune` also take scenes. */
  shaders: Record<string, Contents>;
  /** What they include, and any file that a flag names. */
  files?: Record<string, Contents>;
  /** Those of the command, such as `['--link', '-DFAST=1']`. */
  flags?: string[];
}

export interface Run {
  /** 0 for success, 1 if a shader has errors, and 2 for wrong usage. */
  status: number;
  stdout: Uint8Array;
  stderr: string;
  /** The files that it wrote, by their paths without `.` and `..`. */
  written: Record<string, Uint8Array>;
}

export interface Checked {
  /** Whether there are no errors. */
  ok: boolean;
  messages: Message[];
}

export interface Compiled<Code> extends Checked {
  /** By the name of each shader that compiled. */
  code: Record<string, Code>;
  /** Also has what flags such as `--reflect FILE` asked for. */
  written: Run['written'];
}

export interface Edited<Contents> {
  /** Each file that changed: as text if it was given as text, and else as bytes in its own encoding. */
  edited: Record<string, Contents extends string ? string : Uint8Array>;
}

export interface Reported {
  /** Whether the shaders compiled, and kept any bound. */
  ok: boolean;
  /** Errors, warnings and remarks, for people. */
  log: string;
  /** What the command's `--json` writes. It is missing if nothing could be drawn. */
  results?: Record<string, unknown>;
  /** Also has what flags such as `--html FILE` or `--script FILE` asked for. */
  written: Run['written'];
}

/** `glsl-es` is for WebGL and OpenGL ES, and `glsl` for Vulkan. */
export type Emit = 'spirv' | 'spvasm' | 'glsl-es' | 'glsl' | 'hlsl' | 'msl' | 'wgsl';

const OUT = '.glsl-compile-out';

function concatenate(chunks: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole;
}

/** Its methods are synchronous, so give `compare` and `tune` a worker. Wrong usage throws; a wrong shader does not. */
export class Compiler {
  /** `backing` gives the files that a request does not. */
  constructor(private readonly module: WebAssembly.Module, private readonly backing?: Backing) {}

  /** Runs any command line. */
  run(args: string[], files: Files = {}): Run {
    const host = new MemoryHost(files, this.backing);
    let status = 1;
    try {
      status = execute(this.module, args, host);
    } catch (error) {
      if (!(error instanceof TooDeepError)) throw error;
      host.stderr(encode(args.includes('--message-format=json') ? tooDeep(error, args.at(-1)) : `error: ${error.message}\n`));
    }
    return { status, stdout: concatenate(host.out), stderr: decode(concatenate(host.err)), written: Object.fromEntries(host.written) };
  }

  /** Errors, and warnings of what would break at 16 bits. */
  check(request: Request): Checked {
    return checked(this.request(['--check', '--message-format=json'], request));
  }

  /** SPIR-V comes as bytes, and the rest as text. */
  compile<E extends Emit>(emit: E, request: Request): Compiled<E extends 'spirv' ? Uint8Array : string>;
  compile(emit: Emit, request: Request): Compiled<Uint8Array | string> {
    const kind = emit === 'glsl-es' ? '--target-env=opengles' : `--emit=${emit}`;
    const run = this.request([kind, '--out-dir', OUT, '--message-format=json'], request);
    const extension = { spirv: 'spv', 'glsl-es': 'glsl' }[emit as string] ?? emit;
    const code = Object.keys(request.shaders).flatMap(name => {
      const bytes = run.written[`${OUT}/${name.replace(/.*\//s, '')}.${extension}`];
      return bytes ? [[name, emit === 'spirv' ? bytes : decode(bytes)] as const] : [];
    });
    return { ...checked(run), code: Object.fromEntries(code), written: run.written };
  }

  /** Makes the edits of the warnings. The messages are those that are left. */
  fix<Contents extends string | Uint8Array>(request: Request<Contents>): Checked & Edited<Contents> {
    const run = this.request(['--fix', '--message-format=json'], request);
    return { ...checked(run), edited: edited(run, request) };
  }

  /** Draws at 32 and at 16 bits. `picture` is a PNG of both and their difference. */
  compare(request: Request): Reported & { picture?: Uint8Array } {
    const run = this.request(['compare', '-o', `${OUT}.png`, '--json', '-'], request);
    return { ...reported(run), picture: run.written[`${OUT}.png`] };
  }

  /** Finds the cheapest precisions that keep the picture. For scenes, ask for `--script FILE`. */
  tune<Contents extends string | Uint8Array>(request: Request<Contents>): Reported & Edited<Contents> {
    const isForScenes = Object.keys(request.shaders).some(name => /\.scene$/i.test(name));
    const run = this.request(['tune', '--json', '-', ...(isForScenes ? [] : ['--write'])], request);
    return { ...reported(run), edited: edited(run, request) };
  }

  private request(start: string[], { shaders, files, flags = [] }: Request): Run {
    const run = this.run([...start, ...flags, '--', ...Object.keys(shaders)], { ...files, ...shaders });
    if (run.status === 2) throw new Error(run.stderr.trim());
    return run;
  }
}

function tooDeep({ message }: TooDeepError, file = ''): string {
  const place = { file, line: 1, column: 1, end_line: 1, end_column: 1 };
  const error: Message = { ...place, severity: 'error', code: 'limit', message, labels: [], notes: [], help: null, edits: [] };
  return `${JSON.stringify(error)}\n`;
}

function checked({ status, stderr }: Run): Checked {
  return { ok: !status, messages: stderr.split('\n').filter(line => line.startsWith('{')).map(line => JSON.parse(line)) };
}

function reported({ status, stdout, stderr, written }: Run): Reported {
  return { ok: !status, log: stderr, results: stdout.length ? JSON.parse(decode(stdout)) : undefined, written };
}

function edited<Contents extends string | Uint8Array>({ written }: Run, { shaders, files }: Request<Contents>): Edited<Contents>['edited'] {
  const changed = Object.entries({ ...files, ...shaders }).flatMap(([name, given]) => {
    const bytes = written[normalize(name)];
    return bytes ? [[name, typeof given === 'string' ? decode(bytes) : bytes]] : [];
  });
  return Object.fromEntries(changed);
}
