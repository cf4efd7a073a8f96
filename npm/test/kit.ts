// What the test pages draw with. Each feature gets a tile of the canvas, so that a fault in any one shows.

export type Gl = WebGL2RenderingContext;

/** Draws a tile of a frame. Whatever makes one runs before the recording starts. */
export type Tile = (frame: number) => void;

export const TILE = 32;
const COLUMNS = 4;

export class Kit {
  readonly gl: Gl;
  private readonly quad: WebGLBuffer;
  private viewport: [number, number, number, number] = [0, 0, TILE, TILE];

  constructor(readonly canvas: HTMLCanvasElement, private readonly kind: 'webgl' | 'webgl2', attributes: WebGLContextAttributes) {
    this.gl = canvas.getContext(kind, { antialias: false, stencil: true, ...attributes }) as Gl;
    this.quad = this.buffer(new Float32Array([-1, -1, 1, -1, -1, 1, 1, 1]));
  }

  /** Each stage is its declarations, `main:` and its body. `uv` passes between them, and `color` is the output. */
  program(vertex: string, fragment: string): WebGLProgram {
    const { gl } = this;
    const isOld = this.kind === 'webgl';
    const [version, input, output] = isOld ? ['', 'attribute', 'varying'] : ['#version 300 es\n', 'in', 'out'];
    const heads = [
      `${input} vec4 position; ${output} vec3 uv;`,
      `precision highp float; precision highp sampler2D; ${isOld ? 'varying' : 'in'} vec3 uv;
       ${isOld ? '\n#define color gl_FragColor\n' : 'layout(location = 0) out vec4 color;'}`,
    ];
    const program = gl.createProgram();
    [vertex, fragment].forEach((text, stage) => {
      const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER) as WebGLShader;
      const [, directive = '', rest] = /^(#.*\n)?([^]*)/.exec(text) ?? [];
      gl.shaderSource(shader, `${version}${directive}${heads[stage]}\n${rest?.replace('main:', 'void main() {')} }`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    });
    gl.bindAttribLocation(program, 0, 'position');
    gl.linkProgram(program);
    return program;
  }

  /** For `fill`. `uv` goes from 0 to 1. */
  flat(fragment: string): WebGLProgram {
    return this.program('main: uv = position.xyz * 0.5 + 0.5; gl_Position = position;', fragment);
  }

  buffer(data: ArrayBufferView, target: number = this.gl.ARRAY_BUFFER): WebGLBuffer {
    const buffer = this.gl.createBuffer();
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, data, this.gl.DYNAMIC_DRAW);
    return buffer;
  }

  /** It is left bound. */
  texture(target: number = this.gl.TEXTURE_2D, minify: number = this.gl.NEAREST, magnify: number = this.gl.NEAREST): WebGLTexture {
    const texture = this.gl.createTexture();
    this.gl.bindTexture(target, texture);
    this.gl.texParameteri(target, this.gl.TEXTURE_MIN_FILTER, minify);
    this.gl.texParameteri(target, this.gl.TEXTURE_MAG_FILTER, magnify);
    return texture;
  }

  /** With 2D textures at attachment points. */
  framebuffer(...attachments: [point: number, texture: WebGLTexture][]): WebGLFramebuffer {
    const { gl } = this;
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    attachments.forEach(([point, texture]) => gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, texture, 0));
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    return framebuffer;
  }

  /** Runs `draw` on a framebuffer, and returns to the tile. */
  into(framebuffer: WebGLFramebuffer, size: number, draw: () => void): void {
    this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, framebuffer);
    this.gl.viewport(0, 0, size, size);
    draw();
    this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, null);
    this.gl.viewport(...this.viewport);
  }

  /** Uses a program with positions of two floats, by default a strip that fills the viewport. */
  use(program: WebGLProgram, uniforms: Record<string, number[]> = {}, positions = this.quad): void {
    const { gl } = this;
    gl.useProgram(program);
    for (const [name, numbers] of Object.entries(uniforms)) {
      const location = gl.getUniformLocation(program, name);
      if (numbers.length === 1) gl.uniform1fv(location, numbers);
      else gl.uniform4fv(location, numbers);
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, positions);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
  }

  fill(program: WebGLProgram, uniforms: Record<string, number[]> = {}): void {
    this.use(program, uniforms);
    this.gl.drawArrays(this.gl.TRIANGLE_STRIP, 0, 4);
  }

  /** Runs `draw` with some features on. */
  having(features: number[], draw: () => void): void {
    features.forEach(feature => this.gl.enable(feature));
    draw();
    features.forEach(feature => this.gl.disable(feature));
  }

  /** Runs `draw` on each item, in its own stripe of the tile. */
  stripes<T>(items: T[], draw: (item: T) => void): void {
    const [x, y] = this.viewport;
    const height = Math.floor(TILE / items.length);
    items.forEach((item, index) => {
      this.gl.viewport(x, y + index * height, TILE, height);
      draw(item);
    });
  }

  /** Gives the function that draws a frame. */
  page(tiles: Tile[], start: () => void): (frame: number) => void {
    Object.assign(this.canvas, { width: COLUMNS * TILE, height: Math.ceil(tiles.length / COLUMNS) * TILE });
    return frame => {
      start();
      tiles.forEach((tile, index) => {
        this.viewport = [(index % COLUMNS) * TILE, Math.floor(index / COLUMNS) * TILE, TILE, TILE];
        this.gl.viewport(...this.viewport);
        tile(frame);
      });
      const error = this.gl.getError();
      if (error) throw new Error(`WebGL error ${error}`);
    };
  }
}

/** Bytes that look random, and are the same each time. */
export function noise(length: number, seed = 1): Uint8Array<ArrayBuffer> {
  return Uint8Array.from({ length }, () => (seed = (seed * 16807) % 2147483647) >> 3);
}

/** The same numbers from 0 to `scale`. */
export const floats = (length: number, scale = 1): Float32Array => Float32Array.from(noise(length), byte => (byte / 255) * scale);
