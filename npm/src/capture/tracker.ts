// What WebGL cannot be asked later: the shapes of textures, the sources of programs and, in WebGL 1, what buffers hold.
// It is kept from the moment that the page loads, whether or not anything is being recorded.

import { texelFormat } from './formats';
import { boundTexture, borrowing, cached, type Context, GL } from './gl';
import type { Size } from './scene';

/** A texture, a renderbuffer, or one of the canvas's buffers. */
export interface Surface {
  /** Only a texture can be read back. */
  texture?: { object: WebGLTexture; target: number };
  format: string;
  /** The size of each level that it has. */
  levels: (Size | undefined)[];
}

/** The text of a program's shaders when it was linked. */
export interface Sources {
  vertex: string;
  fragment: string;
}

/** A box of texels in one level. */
export interface Box {
  level: number;
  offset: Size;
  size: Size;
}

/** What a buffer holds. */
export interface Contents {
  /** In WebGL 2 they are fetched only when they are needed. */
  bytes?: Uint8Array;
  /** It changes when they do. */
  version: number;
}

const BUFFER_BINDINGS = new Map<number, number>([
  [GL.ARRAY_BUFFER, GL.ARRAY_BUFFER_BINDING],
  [GL.ELEMENT_ARRAY_BUFFER, GL.ELEMENT_ARRAY_BUFFER_BINDING],
  [GL.UNIFORM_BUFFER, GL.UNIFORM_BUFFER_BINDING],
  [GL.COPY_READ_BUFFER, GL.COPY_READ_BUFFER_BINDING],
  [GL.COPY_WRITE_BUFFER, GL.COPY_WRITE_BUFFER_BINDING],
  [GL.PIXEL_PACK_BUFFER, GL.PIXEL_PACK_BUFFER_BINDING],
  [GL.PIXEL_UNPACK_BUFFER, GL.PIXEL_UNPACK_BUFFER_BINDING],
  [GL.TRANSFORM_FEEDBACK_BUFFER, GL.TRANSFORM_FEEDBACK_BUFFER_BINDING],
]);

/** A target such as `TEXTURE_CUBE_MAP_POSITIVE_Y`, as the texture's own target and a layer. */
export function splitFace(target: number): [target: number, layer: number] {
  const face = target - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
  return face >= 0 && face < 6 ? [GL.TEXTURE_CUBE_MAP, face] : [target, 0];
}

export function sizeOfSource(source: TexImageSource): [width: number, height: number] {
  if ('naturalWidth' in source) return [source.naturalWidth || source.width, source.naturalHeight || source.height];
  if ('videoWidth' in source) return [source.videoWidth, source.videoHeight];
  return 'displayWidth' in source ? [source.displayWidth, source.displayHeight] : [source.width, source.height];
}

/** The size of the level that lies `steps` after one of `size`. */
export function shrunk(surface: Surface, [width, height, depth]: Size, steps: number): Size {
  const halve = (side: number) => Math.max(1, Math.floor(side / 2 ** steps));
  return [halve(width), halve(height), surface.texture?.target === GL.TEXTURE_3D ? halve(depth) : depth];
}

/** How many levels there are from one of `size` down to a single texel. */
export function chainLength(surface: Surface, [width, height, depth]: Size): number {
  return 32 - Math.clz32(Math.max(width, height, surface.texture?.target === GL.TEXTURE_3D ? depth : 1));
}

/** `offset` and `length` count elements, as WebGL 2's do. */
function bytesOf(data: AllowSharedBufferSource, offset = 0, length = 0): Uint8Array {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  const unit = 'BYTES_PER_ELEMENT' in data ? Number(data.BYTES_PER_ELEMENT) : 1;
  return new Uint8Array(data.buffer, data.byteOffset + offset * unit, length * unit || data.byteLength - offset * unit);
}

export class Tracker {
  readonly surfaces = new WeakMap<WebGLTexture | WebGLRenderbuffer, Surface>();
  readonly programs = new WeakMap<WebGLProgram, Sources>();
  private readonly given = new WeakMap<WebGLShader, string>();
  private readonly compiled = new WeakMap<WebGLShader, string>();
  private readonly types = new WeakMap<WebGLShader, number>();
  private readonly buffers = new WeakMap<WebGLBuffer, Contents>();
  /** The buffers whose bytes were fetched for the present recording. */
  private fetched = new Set<Contents>();

  constructor(readonly context: Context) {}

  createdShader(shader: WebGLShader, type: number): void {
    this.types.set(shader, type);
  }

  setSource(shader: WebGLShader, source: string): void {
    this.given.set(shader, source);
  }

  compile(shader: WebGLShader): void {
    this.compiled.set(shader, this.given.get(shader) ?? '');
  }

  /** An application may delete its shaders once they are linked. */
  link(program: WebGLProgram): void {
    const shaders = this.context.gl.getAttachedShaders(program) ?? [];
    const source = (type: number) => shaders.filter(it => this.types.get(it) === type).map(it => this.compiled.get(it))[0];
    const [vertex, fragment] = [source(GL.VERTEX_SHADER), source(GL.FRAGMENT_SHADER)];
    if (vertex && fragment) this.programs.set(program, { vertex, fragment });
  }

  /** That of the texture which is bound to a target or to a cube's face. */
  bound(targetOrFace: number): Surface | undefined {
    const [target] = splitFace(targetOrFace);
    const object = boundTexture(this.context, target);
    return object ? cached(this.surfaces, object, () => ({ texture: { object, target }, format: 'rgba8', levels: [] })) : undefined;
  }

  /** Gives the bound texture `count` levels from `first` on. */
  define(target: number, format: string, first: number, count: number, [width, height, depth]: Size): Surface | undefined {
    const surface = this.bound(target);
    if (!surface || first < 0 || first + count > 32) return undefined;
    const size: Size = [width, height, surface.texture?.target === GL.TEXTURE_CUBE_MAP ? 6 : depth];
    surface.format = format;
    for (let step = 0; step < count; step++) {
      surface.levels[first + step] = Math.min(...size) > 0 ? shrunk(surface, size, step) : undefined;
    }
    return surface;
  }

  baseLevel(target: number): number {
    return this.context.isWebGL2 ? this.context.gl.getTexParameter(target, GL.TEXTURE_BASE_LEVEL) : 0;
  }

  generateMipmaps(target: number): Surface | undefined {
    const surface = this.bound(target);
    const base = this.baseLevel(target);
    const size = surface?.levels[base];
    if (!surface || !size) return undefined;
    const { gl, isWebGL2 } = this.context;
    if (isWebGL2 && gl.getTexParameter(target, GL.TEXTURE_IMMUTABLE_FORMAT)) return surface;
    const most = isWebGL2 ? gl.getTexParameter(target, GL.TEXTURE_MAX_LEVEL) - base + 1 : Infinity;
    return this.define(target, surface.format, base, Math.min(most, chainLength(surface, size)), size);
  }

  defineRenderbuffer(internalFormat: number, width: number, height: number): void {
    const object = this.context.gl.getParameter(GL.RENDERBUFFER_BINDING);
    if (object) this.surfaces.set(object, { format: texelFormat(internalFormat), levels: [[width, height, 1]] });
  }

  private contentsAt(target: number): Contents | undefined {
    const query = BUFFER_BINDINGS.get(target);
    const isKnown = this.context.isWebGL2 || target === GL.ARRAY_BUFFER || target === GL.ELEMENT_ARRAY_BUFFER;
    const buffer: WebGLBuffer | null = query && isKnown ? this.context.gl.getParameter(query) : null;
    return buffer ? cached(this.buffers, buffer, () => ({ version: 0 })) : undefined;
  }

  bufferData(target: number, data: number | AllowSharedBufferSource | null, offset?: number, length?: number): void {
    const contents = this.contentsAt(target);
    if (!contents || data === null) return;
    contents.version++;
    if (this.context.isWebGL2 && !this.fetched.has(contents)) return;
    contents.bytes = typeof data === 'number' ? new Uint8Array(data) : bytesOf(data, offset, length).slice();
  }

  bufferSubData(target: number, at: number, data: AllowSharedBufferSource, offset?: number, length?: number): void {
    const contents = this.contentsAt(target);
    if (!contents?.bytes) return;
    contents.version++;
    const bytes = bytesOf(data, offset, length);
    if (at + bytes.length <= contents.bytes.length) contents.bytes.set(bytes, at);
  }

  /** The GPU has written to a buffer, and any might be the one. */
  forgetFetched(): void {
    for (const contents of this.fetched) {
      contents.bytes = undefined;
      contents.version++;
    }
    this.fetched = new Set();
  }

  contents(buffer: WebGLBuffer): Contents {
    const contents = cached(this.buffers, buffer, (): Contents => ({ version: 0 }));
    const { gl, isWebGL2 } = this.context;
    if (isWebGL2 && !contents.bytes) {
      borrowing(change => {
        change(it => gl.bindBuffer(GL.COPY_READ_BUFFER, it), gl.getParameter(GL.COPY_READ_BUFFER_BINDING), buffer);
        contents.bytes = new Uint8Array(gl.getBufferParameter(GL.COPY_READ_BUFFER, GL.BUFFER_SIZE));
        gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, contents.bytes);
      });
      this.fetched.add(contents);
    }
    return contents;
  }
}
