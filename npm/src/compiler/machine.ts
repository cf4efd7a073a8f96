// Runs the command in WebAssembly. The other end of these requests is capi/wasm/src/lib.rs.

export type FileKind = 'file' | 'read-only' | 'folder' | 'other';

/** Stands in for the operating system. A method fails by throwing an error whose message starts with a code, as Node's do. */
export interface Host {
  read(path: string, most: number): Uint8Array;
  readStdin(most: number): Uint8Array;
  write(path: string, contents: Uint8Array): void;
  /** The file must not exist yet. */
  create(path: string, contents: Uint8Array): void;
  /** Gives a file the permissions of another, and waits until it is on the disk. */
  settleLike(path: string, model: string): void;
  rename(from: string, to: string): void;
  remove(path: string): void;
  createFolders(path: string): void;
  list(folder: string): string[];
  canonical(path: string): string;
  kind(path: string): FileKind;
  isLink(path: string): boolean;
  processId(): number;
  stdout(bytes: Uint8Array): void;
  stderr(bytes: Uint8Array): void;
  /** Whether standard error may have colour and progress. */
  isTerminal(): boolean;
  /** Without a number, it takes away what it has shown. */
  showProgress(percent?: number): void;
}

/** The engine's own stack is full. Unlike a native one, it cannot grow. */
export class TooDeepError extends Error {
  constructor() {
    super('a shader is nested too deeply for this JavaScript engine');
  }
}

const encoder = new TextEncoder();
/** It keeps a byte order mark, so that an edited source does. */
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
export const encode = (text: string): Uint8Array => encoder.encode(text);
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);
const joined = (items: string[]) => items.map(item => `${item}\0`).join('');

/** Firefox has an error of its own for this. */
const isStackOverflow = (error: unknown) =>
  error instanceof Error && (error.name === 'InternalError' || (error instanceof RangeError && /call stack/i.test(error.message)));

type Handler = (first: string, second: Uint8Array) => unknown;

function handlersFor(host: Host): Record<string, Handler> {
  return {
    read: (path, most) => host.read(path, Number(decode(most))),
    readStdin: (_, most) => host.readStdin(Number(decode(most))),
    write: (path, contents) => host.write(path, contents),
    create: (path, contents) => host.create(path, contents),
    settleLike: (path, model) => host.settleLike(path, decode(model)),
    rename: (from, to) => host.rename(from, decode(to)),
    remove: path => host.remove(path),
    createFolders: path => host.createFolders(path),
    list: folder => joined(host.list(folder)),
    canonical: path => host.canonical(path),
    kind: path => host.kind(path),
    isLink: path => host.isLink(path),
    processId: () => host.processId(),
    stdout: (_, bytes) => host.stdout(bytes),
    stderr: (_, bytes) => host.stderr(bytes),
    isTerminal: () => host.isTerminal(),
    showProgress: percent => host.showProgress(percent ? Number(percent) : undefined),
  };
}

/** Runs the command in an instance of its own, so that nothing carries over, and gives its exit status. */
export function execute(module: WebAssembly.Module, args: string[], host: Host): number {
  let panic: string | undefined;
  let reply: Uint8Array = new Uint8Array();
  const handlers: Record<string, Handler> = {
    ...handlersFor(host),
    arguments: () => joined(args),
    panic: message => void (panic = message),
  };
  const memory = () => new Uint8Array((exports.memory as WebAssembly.Memory).buffer);
  // An address above 2 GiB arrives as a negative number.
  const bytes = (start: number, length: number) => memory().slice(start >>> 0, (start >>> 0) + length);

  function request(name: number, nameLength: number, first: number, firstLength: number, second: number, secondLength: number): number {
    try {
      const answer = handlers[decode(bytes(name, nameLength))]?.(decode(bytes(first, firstLength)), bytes(second, secondLength));
      reply = answer instanceof Uint8Array ? answer : encode(String(answer ?? ''));
      return reply.length;
    } catch (error) {
      if (isStackOverflow(error)) throw error;
      reply = encode((error as Error).message);
      return ~reply.length;
    }
  }

  const { exports } = new WebAssembly.Instance(module, { host: { request, take_reply: (to: number) => memory().set(reply, to >>> 0) } });
  try {
    return (exports.run as () => number)();
  } catch (cause) {
    if (isStackOverflow(cause)) throw new TooDeepError();
    throw new Error(panic ? `the compiler failed; please report it: ${panic}` : 'the compiler ran out of memory', { cause });
  }
}
