// What a draw reads: its indices, vertex arrays, uniforms, blocks and textures.

import { vertexFormat } from './formats';
import { borrowing, cached, type Context, GL } from './gl';
import type { Scene } from './scene';
import { samplerState } from './state';
import type { Textures } from './textures';
import type { Contents, Tracker } from './tracker';

/** One draw, whichever of WebGL's functions asked for it. */
export interface Call {
  mode: number;
  count: number;
  instances: number;
  first?: number;
  indices?: { type: number; offset: number };
  /** Its place in a multi-draw. */
  drawId?: number;
}

/** What a linked program reads. */
interface Interface {
  /** A matrix has one for each column. */
  attributes: { name: string; location: number }[];
  /** An array has a location for each element. A sampler has the target of its texture. */
  uniforms: { name: string; locations: WebGLUniformLocation[]; target?: number }[];
  blocks: { name: string; bytes: number }[];
}

interface VertexArray {
  name: string;
  buffer: WebGLBuffer;
  format: string;
  stride: number;
  divisor: number;
  start: number;
  end: number;
}

const SAMPLER_TARGETS = new Map<number, number>([
  [GL.TEXTURE_2D, GL.SAMPLER_2D, GL.SAMPLER_2D_SHADOW, GL.INT_SAMPLER_2D, GL.UNSIGNED_INT_SAMPLER_2D],
  [GL.TEXTURE_CUBE_MAP, GL.SAMPLER_CUBE, GL.SAMPLER_CUBE_SHADOW, GL.INT_SAMPLER_CUBE, GL.UNSIGNED_INT_SAMPLER_CUBE],
  [GL.TEXTURE_3D, GL.SAMPLER_3D, GL.INT_SAMPLER_3D, GL.UNSIGNED_INT_SAMPLER_3D],
  [GL.TEXTURE_2D_ARRAY, GL.SAMPLER_2D_ARRAY, GL.SAMPLER_2D_ARRAY_SHADOW, GL.INT_SAMPLER_2D_ARRAY, GL.UNSIGNED_INT_SAMPLER_2D_ARRAY],
].flatMap(([target = 0, ...types]) => types.map(type => [type, target] as const)));

const COLUMNS = new Map<number, number>([
  [GL.FLOAT_MAT2, 2], [GL.FLOAT_MAT2x3, 2], [GL.FLOAT_MAT2x4, 2],
  [GL.FLOAT_MAT3x2, 3], [GL.FLOAT_MAT3, 3], [GL.FLOAT_MAT3x4, 3],
  [GL.FLOAT_MAT4x2, 4], [GL.FLOAT_MAT4x3, 4], [GL.FLOAT_MAT4, 4],
]);

const INDEX_ARRAYS = new Map<number, Uint8ArrayConstructor | Uint16ArrayConstructor | Uint32ArrayConstructor>([
  [GL.UNSIGNED_BYTE, Uint8Array], [GL.UNSIGNED_SHORT, Uint16Array], [GL.UNSIGNED_INT, Uint32Array],
]);

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

function describe({ gl, isWebGL2 }: Context, program: WebGLProgram): Interface {
  const all = (query: number) => upTo(gl.getProgramParameter(program, query));
  const attributes = all(GL.ACTIVE_ATTRIBUTES).flatMap(index => gl.getActiveAttrib(program, index) ?? []).flatMap(({ name, type }) => {
    const [first, columns] = [gl.getAttribLocation(program, name), COLUMNS.get(type)];
    if (first < 0) return [];
    return columns ? upTo(columns).map(column => ({ name: `${name}[${column}]`, location: first + column })) : [{ name, location: first }];
  });
  const uniforms = all(GL.ACTIVE_UNIFORMS).flatMap(index => gl.getActiveUniform(program, index) ?? []).map(({ name, type, size }) => {
    const locations = upTo(size).flatMap(element => gl.getUniformLocation(program, name.replace(/\[0]$/, `[${element}]`)) ?? []);
    return { name, locations, target: SAMPLER_TARGETS.get(type) };
  });
  const blocks = (isWebGL2 ? all(GL.ACTIVE_UNIFORM_BLOCKS) : []).map(index => ({
    name: gl.getActiveUniformBlockName(program, index) ?? '',
    bytes: gl.getActiveUniformBlockParameter(program, index, GL.UNIFORM_BLOCK_DATA_SIZE),
  }));
  // The members of blocks have no location.
  return { attributes, uniforms: uniforms.filter(uniform => uniform.locations.length), blocks };
}

export class Inputs {
  /** By the sources, which are replaced when a program is linked again. */
  private readonly interfaces = new WeakMap<object, Interface>();
  /** The parts of each buffer that are in the scene, as it now is. */
  private readonly slices = new WeakMap<Contents, { version: number; parts: { start: number; end: number; file: string }[] }>();

  constructor(private readonly scene: Scene, private readonly tracker: Tracker, private readonly textures: Textures) {}

  /** The fields of a scene's draw; `undefined` if WebGL will refuse the call, or nothing is known of its program. */
  of(call: Call): object | undefined {
    const { context } = this.tracker;
    const program: WebGLProgram | null = context.gl.getParameter(GL.CURRENT_PROGRAM);
    if (!program || !context.gl.getProgramParameter(program, GL.LINK_STATUS)) return undefined;
    const sources = this.tracker.programs.get(program);
    if (!sources) return void this.scene.leftOut.add('the draws of programs that were linked before capture.js was loaded');
    const reads = cached(this.interfaces, sources, () => describe(context, program));
    const vertices = this.vertices(call);
    if (!vertices) return undefined;
    return {
      program: this.scene.addProgram(sources),
      indices: vertices.indices,
      attributes: this.attributes(reads, vertices.last, call.instances),
      uniforms: this.uniforms(program, reads),
      blocks: this.blocks(program, reads),
      textures: this.samplers(program, reads),
    };
  }

  /** A file that has a buffer's bytes from `start` to `end`, and the place in the buffer where that file starts. */
  private slice(buffer: WebGLBuffer, start: number, wantedEnd: number): { file: string; start: number } {
    const contents = this.tracker.contents(buffer);
    const { bytes = new Uint8Array(), version } = contents;
    const end = Math.min(wantedEnd, bytes.length);
    const known = cached(this.slices, contents, () => ({ version, parts: [] }));
    if (known.version !== version) Object.assign(known, { version, parts: [] });
    let part = known.parts.findLast(it => it.start <= start && end <= it.end);
    if (!part) {
      // A buffer that serves many draws is kept whole, or a part for each could add up to its size many times over.
      const [from, to] = known.parts.length < 2 ? [start, Math.max(start, end)] : [0, Math.max(start, bytes.length)];
      part = { start: from, end: to, file: this.scene.addFile(to - from, () => bytes.slice(from, to)) };
      known.parts.push(part);
    }
    return part;
  }

  private vertices({ count, first = 0, indices }: Call): { last: number; indices?: object } | undefined {
    if (!indices) return { last: first + count - 1 };
    const { gl, isWebGL2 } = this.tracker.context;
    const buffer: WebGLBuffer | null = gl.getParameter(GL.ELEMENT_ARRAY_BUFFER_BINDING);
    const Indices = INDEX_ARRAYS.get(indices.type);
    const stored = buffer && this.tracker.contents(buffer).bytes;
    if (!buffer || !Indices || !stored) return undefined;
    const bytes = Indices.BYTES_PER_ELEMENT;
    const end = indices.offset + count * bytes;
    if (indices.offset < 0 || indices.offset % bytes || end > stored.length) return undefined;
    const restart = isWebGL2 ? 256 ** bytes - 1 : -1;
    let last = 0;
    for (const index of new Indices(stored.buffer as ArrayBuffer, indices.offset, count)) if (index > last && index !== restart) last = index;
    const { file, start } = this.slice(buffer, indices.offset, end);
    return { last: last + first, indices: { file, offset: indices.offset - start, bytes, restart: isWebGL2 } };
  }

  private attributes(reads: Interface, lastVertex: number, instances: number): object {
    const { gl, isWebGL2, extensions } = this.tracker.context;
    const attributes: Record<string, object> = {};
    const arrays: VertexArray[] = [];
    for (const { name, location } of reads.attributes) {
      const get = (query: number) => gl.getVertexAttrib(location, query);
      const buffer: WebGLBuffer | null = get(GL.VERTEX_ATTRIB_ARRAY_ENABLED) ? get(GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING) : null;
      if (!buffer) {
        attributes[name] = { constant: [...get(GL.CURRENT_VERTEX_ATTRIB)] };
        continue;
      }
      const isNormalized = get(GL.VERTEX_ATTRIB_ARRAY_NORMALIZED);
      const { format, bytes } = vertexFormat(get(GL.VERTEX_ATTRIB_ARRAY_TYPE), get(GL.VERTEX_ATTRIB_ARRAY_SIZE), isNormalized);
      const stride = get(GL.VERTEX_ATTRIB_ARRAY_STRIDE) || bytes;
      const divisor = isWebGL2 || extensions.has('angle_instanced_arrays') ? get(GL.VERTEX_ATTRIB_ARRAY_DIVISOR) : 0;
      const start = gl.getVertexAttribOffset(location, GL.VERTEX_ATTRIB_ARRAY_POINTER);
      const last = divisor ? Math.floor((instances - 1) / divisor) : lastVertex;
      arrays.push({ name, buffer, format, stride, divisor, start, end: start + last * stride + bytes });
    }
    for (const { name, buffer, format, stride, divisor, start } of arrays) {
      const sharing = arrays.filter(array => array.buffer === buffer);
      const part = this.slice(buffer, Math.min(...sharing.map(it => it.start)), Math.max(...sharing.map(it => it.end)));
      attributes[name] = { array: { file: part.file, format, offset: start - part.start, stride, divisor } };
    }
    return attributes;
  }

  private uniforms(program: WebGLProgram, reads: Interface): object {
    const { gl } = this.tracker.context;
    const numbers = (location: WebGLUniformLocation) => {
      const value: number | boolean | Iterable<number | boolean> | null = gl.getUniform(program, location);
      return typeof value === 'object' ? [...(value ?? [])] : [value];
    };
    return Object.fromEntries(reads.uniforms.filter(it => !it.target).map(it => [it.name, it.locations.flatMap(numbers)]));
  }

  private blocks(program: WebGLProgram, reads: Interface): object {
    const { gl } = this.tracker.context;
    const blocks: Record<string, object> = {};
    reads.blocks.forEach(({ name, bytes }, index) => {
      const point = gl.getActiveUniformBlockParameter(program, index, GL.UNIFORM_BLOCK_BINDING);
      const buffer: WebGLBuffer | null = gl.getIndexedParameter(GL.UNIFORM_BUFFER_BINDING, point);
      const offset = gl.getIndexedParameter(GL.UNIFORM_BUFFER_START, point);
      if (!buffer || offset > (this.tracker.contents(buffer).bytes?.length ?? 0)) return;
      const { file, start } = this.slice(buffer, offset, offset + bytes);
      blocks[name] = { file, offset: offset - start };
    });
    return blocks;
  }

  private samplers(program: WebGLProgram, reads: Interface): object {
    const { context } = this.tracker;
    const { gl } = context;
    const samplers: Record<string, object> = {};
    for (const { name, locations, target } of reads.uniforms) {
      if (!target) continue;
      locations.forEach((location, element) => {
        const [surface, state] = borrowing(change => {
          change(it => gl.activeTexture(it), gl.getParameter(GL.ACTIVE_TEXTURE), GL.TEXTURE0 + gl.getUniform(program, location));
          const surface = this.tracker.bound(target);
          return [surface, surface && samplerState(context, target, surface)];
        });
        if (surface && state) samplers[name.replace(/\[0]$/, `[${element}]`)] = { texture: this.textures.read(surface), ...state };
      });
    }
    return samplers;
  }
}
