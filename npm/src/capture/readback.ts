// Reads a texture by drawing it. That works for every format, and needs no extension that the application could notice.

import { isDepth, isInteger, numberOf } from './formats';
import { borrowing, boundTexture, cached, type Change, type Context, GL } from './gl';
import type { Size } from './scene';
import type { Box, Surface } from './tracker';

/** How texels come back. */
export interface Encoding {
  /** That of the bytes in a scene. */
  format: string;
  bytesPerTexel: number;
  /** GLSL that makes the output from `texel`. */
  expression: string;
  /** Whether the output is four bytes, and not 32-bit words. */
  isBytes: boolean;
}

export function encodingOf(format: string, { isWebGL2 }: Context): Encoding {
  const bytes = { bytesPerTexel: 4, isBytes: true };
  if (format.startsWith('srgb')) return { ...bytes, format: 'srgb8_alpha8', expression: 'vec4(toSrgb(texel.rgb), texel.a)' };
  if (/^\D+8$|^rgb565$|^rgba4$|^rgb5_a1$/.test(format)) return { ...bytes, format: 'rgba8', expression: 'texel' };
  if (!isWebGL2) return { format: 'rgba32f', bytesPerTexel: 16, expression: 'toBytes(pick(texel))', isBytes: true };
  if (format.endsWith('16f')) {
    const expression = 'uvec4(packHalf2x16(texel.rg), packHalf2x16(texel.ba), 0, 0)';
    return { format: 'rgba16f', bytesPerTexel: 8, expression, isBytes: false };
  }
  const channels = isDepth(format) ? 'r' : (/^rgb?(?=8|16|32)|^r(?=8|16|32)/.exec(format)?.[0] ?? 'rgba');
  const expression = isInteger(format) ? 'uvec4(texel)' : 'floatBitsToUint(texel)';
  return { format: `${channels}32${numberOf(format)}`, bytesPerTexel: 4 * channels.length, expression, isBytes: false };
}

const HELPERS = `
precision highp float;
precision highp int;
uniform vec4 place; // The first texel's x, y and layer; then the channel that is wanted.
uniform vec2 size;

vec3 toSrgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 direction(vec2 share) {
  vec2 p = 2.0 * share - 1.0;
  float side = 1.0 - 2.0 * mod(place.z, 2.0);
  if (place.z < 2.0) return vec3(side, -p.y, -side * p.x);
  return place.z < 4.0 ? vec3(p.x, side, side * p.y) : vec3(side * p.x, -p.y, side);
}

float pick(vec4 texel) {
  return place.w < 1.0 ? texel.r : place.w < 2.0 ? texel.g : place.w < 3.0 ? texel.b : texel.a;
}

// The bytes of a float, where there is no bit cast. A subnormal one becomes zero.
vec4 toBytes(float value) {
  float magnitude = abs(value), top = value < 0.0 ? 128.0 : 0.0;
  if (magnitude < 1.2e-38) return vec4(0.0);
  if (magnitude > 1.7e38) return vec4(0.0, 0.0, 128.0, top + 127.0) / 255.0;
  float power = floor(log2(magnitude));
  float mantissa = magnitude * exp2(-power);
  float slip = mantissa >= 2.0 ? 1.0 : mantissa < 1.0 ? -1.0 : 0.0;
  float bits = floor((mantissa * exp2(-slip) - 1.0) * 8388608.0), exponent = power + slip + 127.0;
  vec3 low = mod(floor(bits / vec3(1.0, 256.0, 65536.0)), 256.0);
  return vec4(low.xy, low.z + 128.0 * mod(exponent, 2.0), top + floor(exponent / 2.0)) / 255.0;
}`;

const SAMPLERS = new Map<number, string>([
  [GL.TEXTURE_2D, '2D'], [GL.TEXTURE_CUBE_MAP, 'Cube'], [GL.TEXTURE_3D, '3D'], [GL.TEXTURE_2D_ARRAY, '2DArray'],
]);

function fragmentSource({ isWebGL2 }: Context, target: number, format: string, encoding: Encoding): string {
  const prefix = !isInteger(format) ? '' : format.endsWith('ui') ? 'u' : 'i';
  const head = `${HELPERS}\nuniform highp ${prefix}sampler${SAMPLERS.get(target)} image;`;
  const share = '(gl_FragCoord.xy + place.xy) / size';
  const isCube = target === GL.TEXTURE_CUBE_MAP;
  if (!isWebGL2) {
    // One pixel for each texel of a level makes the sampler choose that level.
    const read = isCube ? `textureCube(image, direction(${share}))` : `texture2D(image, ${share})`;
    return `${head}\nvoid main() { vec4 texel = ${read}; gl_FragColor = ${encoding.expression}; }`;
  }
  const at = `ivec3(gl_FragCoord.xy + place.xy, place.z)${target === GL.TEXTURE_2D ? '.xy' : ''}`;
  const read = isCube ? `textureLod(image, direction(${share}), 0.0)` : `texelFetch(image, ${at}, 0)`;
  return `#version 300 es\n${head}\nout ${encoding.isBytes ? '' : 'u'}vec4 result;
    void main() { ${prefix}vec4 texel = ${read}; result = ${encoding.expression}; }`;
}

const TESTS = [GL.BLEND, GL.CULL_FACE, GL.DITHER, GL.SCISSOR_TEST];

export class Reader {
  private readonly programs = new Map<string, WebGLProgram>();

  constructor(private readonly context: Context) {}

  /** The canvas's pixels as `rgba8`. */
  readCanvas(width: number, height: number): Uint8Array {
    return borrowing(change => {
      this.bindFramebuffer(change, null);
      this.packTightly(change);
      const pixels = new Uint8Array(4 * width * height);
      this.context.gl.readPixels(0, 0, width, height, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
      return pixels;
    });
  }

  /** Every piece of the application's state is left as it was. */
  readTexture(surface: Surface, { object, target }: NonNullable<Surface['texture']>, box: Box, encoding: Encoding): Uint8Array {
    const { gl, isWebGL2 } = this.context;
    const [width, height, depth] = box.size;
    return borrowing(change => {
      this.prepareToDraw(change);
      this.makeTarget(change, box.size, encoding.isBytes);
      change(it => gl.bindTexture(target, it), boundTexture(this.context, target), object);
      this.sampleExactly(change, target, box.level);
      const program = this.program(fragmentSource(this.context, target, surface.format, encoding));
      change(it => gl.useProgram(it), gl.getParameter(GL.CURRENT_PROGRAM), program);
      gl.uniform2fv(gl.getUniformLocation(program, 'size'), (surface.levels[box.level] ?? box.size).slice(0, 2));

      const wordsPerTexel = encoding.bytesPerTexel / 4;
      const passes = isWebGL2 ? 1 : wordsPerTexel;
      const wordsPerPixel = encoding.isBytes ? 1 : 4;
      const pixels = new Uint32Array(width * height * wordsPerPixel);
      const texels = new Uint32Array(width * height * depth * wordsPerTexel);
      for (let layer = 0; layer < depth; layer++) {
        for (let pass = 0; pass < passes; pass++) {
          gl.uniform4f(gl.getUniformLocation(program, 'place'), box.offset[0], box.offset[1], box.offset[2] + layer, pass);
          gl.drawArrays(GL.TRIANGLES, 0, 3);
          if (encoding.isBytes) gl.readPixels(0, 0, width, height, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
          else gl.readPixels(0, 0, width, height, GL.RGBA_INTEGER, GL.UNSIGNED_INT, pixels);
          for (let pixel = 0; pixel < width * height; pixel++) {
            const first = (layer * width * height + pixel) * wordsPerTexel + pass;
            for (let word = 0; word < wordsPerTexel / passes; word++) texels[first + word] = pixels[pixel * wordsPerPixel + word] ?? 0;
          }
        }
      }
      return new Uint8Array(texels.buffer);
    });
  }

  dispose(): void {
    this.programs.forEach(program => this.context.gl.deleteProgram(program));
  }

  private program(fragment: string): WebGLProgram {
    const { gl, isWebGL2 } = this.context;
    const vertex = `${isWebGL2 ? '#version 300 es\nin' : 'attribute'} vec4 corner; void main() { gl_Position = corner; }`;
    return cached(this.programs, fragment, () => {
      const program = gl.createProgram();
      for (const [type, source] of [[GL.VERTEX_SHADER, vertex], [GL.FRAGMENT_SHADER, fragment]] as const) {
        const shader = gl.createShader(type);
        if (!shader) throw new Error('the context was lost');
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        gl.deleteShader(shader);
      }
      gl.bindAttribLocation(program, 0, 'corner');
      gl.linkProgram(program);
      if (!gl.getProgramParameter(program, GL.LINK_STATUS)) throw new Error(`no texture can be read: ${gl.getProgramInfoLog(program)}`);
      return program;
    });
  }

  private bindFramebuffer(change: Change, framebuffer: WebGLFramebuffer | null): void {
    const { gl, isWebGL2 } = this.context;
    const points = isWebGL2
      ? ([[GL.DRAW_FRAMEBUFFER, GL.DRAW_FRAMEBUFFER_BINDING], [GL.READ_FRAMEBUFFER, GL.READ_FRAMEBUFFER_BINDING]] as const)
      : ([[GL.FRAMEBUFFER, GL.FRAMEBUFFER_BINDING]] as const);
    for (const [point, query] of points) change(it => gl.bindFramebuffer(point, it), gl.getParameter(query), framebuffer);
  }

  private packTightly(change: Change): void {
    const { gl, isWebGL2 } = this.context;
    const set = (name: number, value: number) => change(it => gl.pixelStorei(name, it), gl.getParameter(name), value);
    set(GL.PACK_ALIGNMENT, 4);
    if (!isWebGL2) return;
    [GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS].forEach(name => set(name, 0));
    change(it => gl.bindBuffer(GL.PIXEL_PACK_BUFFER, it), gl.getParameter(GL.PIXEL_PACK_BUFFER_BINDING), null);
  }

  /** Turns off all that could change a fragment, and binds one triangle that fills the viewport. */
  private prepareToDraw(change: Change): void {
    const { gl, isWebGL2 } = this.context;
    if (isWebGL2 && gl.getParameter(GL.TRANSFORM_FEEDBACK_ACTIVE) && !gl.getParameter(GL.TRANSFORM_FEEDBACK_PAUSED)) {
      change(isOn => (isOn ? gl.resumeTransformFeedback() : gl.pauseTransformFeedback()), true, false);
    }
    for (const test of isWebGL2 ? [...TESTS, GL.RASTERIZER_DISCARD] : TESTS) {
      change(isOn => (isOn ? gl.enable(test) : gl.disable(test)), gl.isEnabled(test), false);
    }
    const setMask = (mask: [boolean, boolean, boolean, boolean]) => gl.colorMask(...mask);
    change(setMask, gl.getParameter(GL.COLOR_WRITEMASK), [true, true, true, true]);
    change(it => gl.activeTexture(it), gl.getParameter(GL.ACTIVE_TEXTURE), GL.TEXTURE0);
    this.packTightly(change);

    const extension = isWebGL2 ? null : gl.getExtension('OES_vertex_array_object');
    const array = extension ? extension.createVertexArrayOES() : gl.createVertexArray();
    const buffer = gl.createBuffer();
    atEnd(change, () => {
      gl.deleteBuffer(buffer);
      if (extension) extension.deleteVertexArrayOES(array);
      else gl.deleteVertexArray(array);
    });
    change(it => (extension ? extension.bindVertexArrayOES(it) : gl.bindVertexArray(it)), gl.getParameter(GL.VERTEX_ARRAY_BINDING), array);
    change(it => gl.bindBuffer(GL.ARRAY_BUFFER, it), gl.getParameter(GL.ARRAY_BUFFER_BINDING), buffer);
    gl.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), GL.STATIC_DRAW);
    gl.vertexAttribPointer(0, 2, GL.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
  }

  private makeTarget(change: Change, [width, height]: Size, isBytes: boolean): void {
    const { gl, isWebGL2 } = this.context;
    const texture = gl.createTexture();
    const framebuffer = gl.createFramebuffer();
    atEnd(change, () => {
      gl.deleteFramebuffer(framebuffer);
      gl.deleteTexture(texture);
    });
    borrowing(briefly => {
      briefly(it => gl.bindTexture(GL.TEXTURE_2D, it), boundTexture(this.context, GL.TEXTURE_2D), texture);
      if (isWebGL2) gl.texStorage2D(GL.TEXTURE_2D, 1, isBytes ? GL.RGBA8 : GL.RGBA32UI, width, height);
      else gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, width, height, 0, GL.RGBA, GL.UNSIGNED_BYTE, null);
    });
    this.bindFramebuffer(change, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
    const setViewport = (box: [number, number, number, number]) => gl.viewport(...box);
    change(setViewport, gl.getParameter(GL.VIEWPORT), [0, 0, width, height]);
  }

  /** Makes the bound texture give the plain texels of one level. */
  private sampleExactly(change: Change, target: number, level: number): void {
    const { gl, isWebGL2, extensions } = this.context;
    const set = (name: number, value: number) => change(it => gl.texParameteri(target, name, it), gl.getTexParameter(target, name), value);
    set(GL.TEXTURE_MAG_FILTER, GL.NEAREST);
    set(GL.TEXTURE_MIN_FILTER, isWebGL2 || level === 0 ? GL.NEAREST : GL.NEAREST_MIPMAP_NEAREST);
    set(GL.TEXTURE_WRAP_S, GL.CLAMP_TO_EDGE);
    set(GL.TEXTURE_WRAP_T, GL.CLAMP_TO_EDGE);
    if (extensions.has(ANISOTROPY.extension)) {
      change(it => gl.texParameterf(target, ANISOTROPY.parameter, it), gl.getTexParameter(target, ANISOTROPY.parameter), 1);
    }
    if (!isWebGL2) return;
    change(it => gl.bindSampler(0, it), gl.getParameter(GL.SAMPLER_BINDING), null);
    set(GL.TEXTURE_COMPARE_MODE, GL.NONE);
    set(GL.TEXTURE_MAX_LEVEL, level);
    set(GL.TEXTURE_BASE_LEVEL, level);
  }
}

export const ANISOTROPY = { extension: 'ext_texture_filter_anisotropic', parameter: 0x84fe };

/** Has `cleanUp` run once all later changes are undone. */
function atEnd(change: Change, cleanUp: () => void): void {
  change(isOver => isOver && cleanUp(), true, false);
}
