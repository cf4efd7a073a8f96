// Wraps the WebGL prototypes as it finds them, so that other tools may lie above or below.

import { texelFormat } from './formats';
import { cached, GL } from './gl';
import { type Call, upTo } from './inputs';
import type { Clear, Corners, Recorder } from './recorder';
import type { Size } from './scene';
import type { Session } from './session';
import { sizeOfSource, splitFace, type Surface, Tracker } from './tracker';

/** The recording that is under way. */
export const current: { session?: Session } = {};

// WebGL's functions are overloaded, and each hook names the types of the arguments that it reads.
type Method = (this: unknown, ...values: never[]) => unknown;
type Hooks = Record<string, (tracker: Tracker, ...values: never[]) => void>;
type List = ArrayLike<number>;

const record = (tracker: Tracker, work: (recorder: Recorder) => void) => current.session?.record(tracker, work) ?? false;

const draw = (tracker: Tracker, call: Call) => current.session?.draw(tracker, call);

function drawArrays(tracker: Tracker, mode: number, first: number, count: number, instances = 1, drawId?: number): void {
  if (current.session && first >= 0) draw(tracker, { mode, first: first | 0, count: count | 0, instances: instances | 0, drawId });
}

function drawElements(tracker: Tracker, mode: number, count: number, type: number, offset: number, instances = 1, drawId?: number): void {
  if (current.session) draw(tracker, { mode, count: count | 0, instances: instances | 0, indices: { type, offset: Math.trunc(offset) || 0 }, drawId });
}

/** Calls `each` with an item of every list in turn. A list is followed by the offset of its first item. */
function forEachDraw(count: number, lists: [List, number][], each: (drawId: number, ...items: number[]) => void): void {
  if (current.session) upTo(count).forEach(drawId => each(drawId, ...lists.map(([list, first]) => list[first + drawId] ?? 0)));
}

function clearBuffer(tracker: Tracker, buffer: number, index: number, list: List, first = 0): void {
  const values = Array.from(list).slice(first, first + 4);
  const clear: Clear = buffer === GL.COLOR ? { color: at => (at === index && values.length === 4 ? values : undefined) }
    : buffer === GL.DEPTH ? { depth: values[0] } : { stencil: values[0] };
  record(tracker, recorder => recorder.clear(clear));
}

/** Hooks for functions that a scene cannot follow. */
const leftOut = (what: string, names: string[]): Hooks =>
  Object.fromEntries(names.map(name => [name, () => current.session?.leaveOut(what)]));

/** These run before WebGL does, since what they draw over may have to be read first. */
const BEFORE: Hooks = {
  drawArrays: (tracker, mode: number, first: number, count: number) => drawArrays(tracker, mode, first, count),
  drawElements: (tracker, mode: number, count: number, type: number, offset: number) => drawElements(tracker, mode, count, type, offset),
  drawArraysInstanced: drawArrays,
  drawElementsInstanced: drawElements,
  drawArraysInstancedANGLE: drawArrays,
  drawElementsInstancedANGLE: drawElements,
  drawRangeElements(tracker, mode: number, _start: number, _end: number, count: number, type: number, offset: number) {
    drawElements(tracker, mode, count, type, offset);
  },
  multiDrawArraysWEBGL(tracker, mode: number, firsts: List, a: number, counts: List, b: number, draws: number) {
    forEachDraw(draws, [[firsts, a], [counts, b]], (id, first, count) => drawArrays(tracker, mode, first, count, 1, id));
  },
  multiDrawElementsWEBGL(tracker, mode: number, counts: List, a: number, type: number, offsets: List, b: number, draws: number) {
    forEachDraw(draws, [[counts, a], [offsets, b]], (id, count, offset) => drawElements(tracker, mode, count, type, offset, 1, id));
  },
  multiDrawArraysInstancedWEBGL(tracker, mode: number, firsts: List, a: number, counts: List, b: number, copies: List, c: number, draws: number) {
    forEachDraw(draws, [[firsts, a], [counts, b], [copies, c]], (id, first, count, instances) =>
      drawArrays(tracker, mode, first, count, instances, id));
  },
  multiDrawElementsInstancedWEBGL(
    tracker, mode: number, counts: List, a: number, type: number, offsets: List, b: number, copies: List, c: number, draws: number,
  ) {
    forEachDraw(draws, [[counts, a], [offsets, b], [copies, c]], (id, count, offset, instances) =>
      drawElements(tracker, mode, count, type, offset, instances, id));
  },
  ...leftOut('draws with a base instance', [
    'drawArraysInstancedBaseInstanceWEBGL', 'drawElementsInstancedBaseVertexBaseInstanceWEBGL',
    'multiDrawArraysInstancedBaseInstanceWEBGL', 'multiDrawElementsInstancedBaseVertexBaseInstanceWEBGL',
  ]),
  ...leftOut('blending that differs between draw buffers', [
    'enableiOES', 'disableiOES', 'blendEquationiOES', 'blendEquationSeparateiOES', 'blendFunciOES', 'blendFuncSeparateiOES', 'colorMaskiOES',
  ]),
  ...leftOut('multiview', ['framebufferTextureMultiviewOVR']),
  clear(tracker, mask: number) {
    const { gl } = tracker.context;
    record(tracker, recorder => recorder.clear({
      color: () => (mask & GL.COLOR_BUFFER_BIT ? [...gl.getParameter(GL.COLOR_CLEAR_VALUE)] : undefined),
      depth: mask & GL.DEPTH_BUFFER_BIT ? gl.getParameter(GL.DEPTH_CLEAR_VALUE) : undefined,
      stencil: mask & GL.STENCIL_BUFFER_BIT ? gl.getParameter(GL.STENCIL_CLEAR_VALUE) : undefined,
    }));
  },
  clearBufferfv: clearBuffer,
  clearBufferiv: clearBuffer,
  clearBufferuiv: clearBuffer,
  clearBufferfi(tracker, _buffer: number, _index: number, depth: number, stencil: number) {
    record(tracker, recorder => recorder.clear({ depth, stencil }));
  },
  blitFramebuffer(tracker, ...values: number[]) {
    const [mask = 0, filter = 0] = values.slice(8);
    record(tracker, recorder => recorder.blit(corners(values.slice(0, 4)), corners(values.slice(4, 8)), mask, filter));
  },
};

/** WebGL drops the fraction of a number that should be whole. */
const corners = ([a = 0, b = 0, c = 0, d = 0]: number[]): Corners => [a | 0, b | 0, c | 0, d | 0];
const whole = ([a, b, c]: Size): Size => [a | 0, b | 0, c | 0];

function changed(tracker: Tracker, target: number, level: number, [x, y, z]: Size, size: Size): void {
  const textures = current.session?.textures(tracker);
  const surface = textures && tracker.bound(target);
  if (surface && Math.min(x, y, z) >= 0) textures.changed(surface, { level, offset: whole([x, y, z + splitFace(target)[1]]), size: whole(size) });
}

/** The `source` may be the context's own canvas. Recorded as a copy, that passes on the errors of what drew there. */
function uploaded(tracker: Tracker, target: number, level: number, [x, y]: [number, number], size: Size, source: unknown): void {
  const surface = source === tracker.context.real.canvas ? current.session && tracker.bound(target) : undefined;
  let isCopied = false;
  if (surface) {
    const to = { surface, level, layer: splitFace(target)[1] };
    record(tracker, recorder => (isCopied = recorder.copyCanvas(to, [x | 0, y | 0], whole(size))));
  }
  if (!isCopied) changed(tracker, target, level, [x, y, 0], size);
}

function defineLevel(tracker: Tracker, target: number, level: number, format: string, size: Size, source?: unknown): void {
  tracker.define(target, format, level, 1, whole(size));
  uploaded(tracker, target, level, [0, 0], size, source);
}

/** Records what the GPU does to a texture or, in a frame that is passed over, has the texture read again. */
function recordOrForget(tracker: Tracker, surface: Surface | undefined, work: (recorder: Recorder, surface: Surface) => void): void {
  if (surface && !record(tracker, recorder => work(recorder, surface))) current.session?.textures(tracker)?.forget(surface);
}

function copyToTexture(tracker: Tracker, target: number, level: number, [x, y, z]: Size, from: number[]): void {
  recordOrForget(tracker, current.session && tracker.bound(target), (recorder, surface) =>
    recorder.copyToTexture({ surface, level, layer: z + splitFace(target)[1] }, [x | 0, y | 0], corners(from)));
}

/** These run once WebGL has accepted the types of the arguments. */
const AFTER: Hooks = {
  shaderSource: (tracker, shader: WebGLShader, source: string) => tracker.setSource(shader, String(source)),
  compileShader: (tracker, shader: WebGLShader) => tracker.compile(shader),
  linkProgram: (tracker, program: WebGLProgram) => tracker.link(program),

  bufferData: (tracker, target: number, data: number | ArrayBuffer, _usage: number, offset?: number, length?: number) =>
    tracker.bufferData(target, data, offset, length),
  bufferSubData: (tracker, ...values: Parameters<Tracker['bufferSubData']>) => tracker.bufferSubData(...values),
  copyBufferSubData: tracker => tracker.forgetFetched(),
  endTransformFeedback: tracker => tracker.forgetFetched(),
  readPixels(tracker, ...values: unknown[]) {
    if (typeof values[6] === 'number') tracker.forgetFetched();
  },

  renderbufferStorage: (tracker, _target: number, format: number, width: number, height: number) =>
    tracker.defineRenderbuffer(format, width | 0, height | 0),
  renderbufferStorageMultisample: (tracker, _target: number, _samples: number, format: number, width: number, height: number) =>
    tracker.defineRenderbuffer(format, width | 0, height | 0),
  texStorage2D: (tracker, target: number, levels: number, format: number, width: number, height: number) =>
    tracker.define(target, texelFormat(format), 0, levels, whole([width, height, 1])),
  texStorage3D: (tracker, target: number, levels: number, format: number, width: number, height: number, depth: number) =>
    tracker.define(target, texelFormat(format), 0, levels, whole([width, height, depth])),
  texImage2D(tracker, target: number, level: number, format: number, ...rest: [number, number, TexImageSource, ...number[]]) {
    const [width, height, type] = rest.length < 6 ? [...sizeOfSource(rest[2]), rest[1]] : [rest[0], rest[1], rest[4]];
    defineLevel(tracker, target, level, texelFormat(format, type), [width, height, 1], rest.at(-1));
  },
  texImage3D(tracker, target: number, level: number, format: number, width: number, height: number, depth: number, ...rest: number[]) {
    defineLevel(tracker, target, level, texelFormat(format, rest[2]), [width, height, depth]);
  },
  compressedTexImage2D: (tracker, target: number, level: number, format: number, width: number, height: number) =>
    defineLevel(tracker, target, level, texelFormat(format), [width, height, 1]),
  compressedTexImage3D: (tracker, target: number, level: number, format: number, width: number, height: number, depth: number) =>
    defineLevel(tracker, target, level, texelFormat(format), [width, height, depth]),
  texSubImage2D(tracker, target: number, level: number, x: number, y: number, ...rest: [number, number, TexImageSource, ...unknown[]]) {
    const [width, height] = rest.length < 5 ? sizeOfSource(rest[2]) : rest;
    uploaded(tracker, target, level, [x, y], [width, height, 1], rest.at(-1));
  },
  compressedTexSubImage2D: (tracker, target: number, level: number, x: number, y: number, width: number, height: number) =>
    changed(tracker, target, level, [x, y, 0], [width, height, 1]),
  texSubImage3D: changeBox,
  compressedTexSubImage3D: changeBox,
  copyTexImage2D(tracker, target: number, level: number, format: number, x: number, y: number, width: number, height: number) {
    tracker.define(target, texelFormat(format), level, 1, whole([width, height, 1]));
    copyToTexture(tracker, target, level, [0, 0, 0], [x, y, width, height]);
  },
  copyTexSubImage2D: (tracker, target: number, level: number, x: number, y: number, ...from: number[]) =>
    copyToTexture(tracker, target, level, [x, y, 0], from),
  copyTexSubImage3D: (tracker, target: number, level: number, x: number, y: number, z: number, ...from: number[]) =>
    copyToTexture(tracker, target, level, [x, y, z], from),
  generateMipmap(tracker, target: number) {
    recordOrForget(tracker, tracker.generateMipmaps(target), ({ textures }, surface) =>
      tracker.baseLevel(target) === 0 ? textures.makeMipmaps(surface) : textures.forget(surface));
  },
};

function changeBox(tracker: Tracker, target: number, level: number, x: number, y: number, z: number, ...[width, height, depth]: Size): void {
  changed(tracker, target, level, [x, y, z], [width, height, depth]);
}

/** Whether a hook is running. A tool beneath this one may call the context again, and that is not the application's doing. */
let isInHook = false;

function runHook(hook: Hooks[string] | undefined, tracker: () => Tracker, values: never[]): void {
  if (!hook || isInHook) return;
  isInHook = true;
  try {
    hook(tracker(), ...values);
  } catch (error) {
    current.session?.leaveOut(`a call that it could not follow (${error})`);
  } finally {
    isInHook = false;
  }
}

/** Wraps each method of `object` that has a hook. `trackerOf` gets the `this` of a call. */
function wrap(object: object, trackerOf: (receiver: unknown) => Tracker): void {
  const methods = object as Record<string, Method>;
  for (const name of [...Object.keys(BEFORE), ...Object.keys(AFTER)]) {
    const found = methods[name];
    if (typeof found !== 'function') continue;
    methods[name] = function (...values) {
      runHook(BEFORE[name], () => trackerOf(this), values);
      const result = found.apply(this, values);
      runHook(AFTER[name], () => trackerOf(this), values);
      return result;
    };
  }
}

export function install(prototype: WebGLRenderingContextBase, isWebGL2: boolean): void {
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  const found = descriptors.flatMap(([name, { value }]) => (typeof value === 'function' ? [[name, value as Method] as const] : []));
  const trackers = new WeakMap<WebGLRenderingContextBase, Tracker>();
  const trackerOf = (receiver: unknown) => {
    const real = receiver as WebGLRenderingContextBase;
    return cached(trackers, real, () => {
      const gl = Object.fromEntries(found.map(([name, method]) => [name, method.bind(real)])) as unknown as WebGL2RenderingContext;
      return new Tracker({ gl, real, isWebGL2, extensions: new Set() });
    });
  };
  wrap(prototype, trackerOf);

  const { createShader } = prototype;
  const getExtension: (name: string) => object | null = prototype.getExtension;
  prototype.createShader = function (type) {
    const shader = createShader.call(this, type);
    if (shader) trackerOf(this).createdShader(shader, type);
    return shader;
  };
  const wrapped = new WeakSet<object>();
  prototype.getExtension = function (this: WebGLRenderingContextBase, name: string) {
    const extension = getExtension.call(this, name);
    if (extension && !wrapped.has(extension)) {
      const tracker = trackerOf(this);
      wrapped.add(extension);
      tracker.context.extensions.add(String(name).toLowerCase().replace(/^(webkit|moz)_/, ''));
      wrap(extension, () => tracker);
    }
    return extension;
  } as typeof prototype.getExtension;
}
