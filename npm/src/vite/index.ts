// A plugin for Vite, Rollup and Rolldown: importing a shader file gives its GLSL ES, as a string.

import { existsSync } from 'node:fs';

import { Compiler, type Message } from '../compiler/compiler.js';
import { disk, portable, readModule } from '../compiler/disk.js';
import { decode } from '../compiler/machine.js';

export interface Options {
  /** Which files are shaders; by default those that end in `.vert` or `.frag`, perhaps before `.glsl`. */
  include?: RegExp;
  /** Those of the command, such as `['-Wall', '-DLIGHTS=4']`, for all shaders or by path. */
  flags?: string[] | ((shader: string) => string[]);
  /** With `false`, a shader is checked, but imported as it is written. An engine that adds to its text needs that. */
  optimize?: boolean;
  /** Links each shader with the other stage of the same name, if there is one, so that uniforms can be raised too. */
  link?: boolean;
  /** Gives the file that `glsl-compile tune --tuning` wrote for a shader, if it has one. */
  tuning?: (shader: string) => string | undefined;
  /** With `false`, warnings go only to the terminal, and not to the overlay of Vite's dev server. */
  overlay?: boolean;
}

/** As bundlers take it. Their columns count from 0. */
interface Log {
  message: string;
  id: string;
  loc: { file: string; line: number; column: number };
  frame: string;
}

/** What the bundlers' contexts have in common. */
interface Context {
  addWatchFile(path: string): void;
  warn(log: Log): void;
  error(log: Log): never;
}

/** The part of Vite's dev server that talks to pages. */
interface Server {
  ws: { on(event: string, listener: (data: Log, page: { send(payload: never): void }) => void): void };
}

export interface Plugin {
  name: string;
  enforce: 'pre';
  configureServer(server: Server): void;
  transform(this: Context, source: string, id: string): { code: string; map: { mappings: '' } } | undefined;
}

const NAME = 'glsl-compile';
const SHADER = /\.(vert|frag)(\.glsl)?$/;
const WARNING_EVENT = `${NAME}:warning`;

/** The overlay shows only a frame of this form. */
function frame(excerpt: string, line: number, column: number): string {
  const indent = [...excerpt].slice(0, column - 1).map(character => (character === '\t' ? character : ' ')).join('');
  return `${line}  |  ${excerpt}\n${' '.repeat(String(line).length)}  |  ${indent}^`;
}

function toLog({ code, message, help, labels, file, line, column }: Message, texts: Map<string, string>): Log {
  const related = labels.map(label => `\n${label.file}:${label.line}: ${label.message}`).join('');
  const excerpt = texts.get(file)?.split(/\r\n?|\n/)[line - 1];
  return {
    message: `${message} [${code}]${related}${help ? `\nhelp: ${help}` : ''}`,
    id: file,
    loc: { file, line, column: column - 1 },
    frame: excerpt === undefined ? '' : frame(excerpt, line, column),
  };
}

/** Vite caches a module, so it is the module that asks for the overlay, each time that a page runs it. */
function askForOverlay([first, ...others]: Log[]): string {
  if (!first) return '';
  const message = `warning: ${first.message}${others.length ? `\nThe terminal has ${others.length} more.` : ''}`;
  return `\nimport.meta.hot?.send('${WARNING_EVENT}', ${JSON.stringify({ ...first, message })});`;
}

export default function glslCompile({ include = SHADER, flags = [], optimize = true, link, tuning, overlay = true }: Options = {}): Plugin {
  const module = readModule();
  let hasOverlay = false;
  return {
    name: NAME,
    enforce: 'pre',
    configureServer({ ws }) {
      hasOverlay = overlay;
      ws.on(WARNING_EVENT, (log, page) => page.send({ type: 'error', err: { ...log, plugin: NAME, stack: '' } } as never));
    },
    transform(source, id) {
      // A query such as `?raw` asks for something else, but Vite's own `?import` does not.
      const path = portable(id.replace(/\?import$/, ''));
      if (path.includes('?') || path.search(include) < 0) return undefined;
      const texts = new Map([[path, source]]);
      const read = (file: string, most: number) => {
        const bytes = disk.read(file, most);
        this.addWatchFile(disk.canonical(file));
        texts.set(file.replace(/^\.\//, ''), decode(bytes));
        return bytes;
      };
      const partner = path.replace(SHADER, (_, stage, suffix = '') => `.${stage === 'vert' ? 'frag' : 'vert'}${suffix}`);
      const tuned = tuning?.(path);
      const request = {
        shaders: { [path]: source },
        flags: [
          `--target-env=${/^\s*#\s*version\s+300\b/m.test(source) ? 'webgl2' : 'webgl1'}`,
          ...(link && partner !== path && existsSync(partner) ? ['--link', partner] : []),
          ...(tuned ? ['--tuning', portable(tuned)] : []),
          ...(typeof flags === 'function' ? flags(path) : flags),
        ],
      };
      const compiler = new Compiler(module, { read, kind: disk.kind });
      const { messages, code } = optimize ? compiler.compile('glsl-es', request) : { ...compiler.check(request), code: { [path]: source } };
      const error = messages.find(({ severity }) => severity === 'error');
      if (error) this.error(toLog(error, texts));
      // The other stage gets its own warnings when it is imported.
      const warnings = messages.filter(({ file }) => file !== partner || partner === path).map(message => toLog(message, texts));
      warnings.forEach(warning => this.warn({ ...warning }));
      return { code: `export default ${JSON.stringify(code[path])};${hasOverlay ? askForOverlay(warnings) : ''}`, map: { mappings: '' } };
    },
  };
}
