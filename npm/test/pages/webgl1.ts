// A WebGL 1 application. It draws over its last frame, and never clears.

import { floats, Kit, noise, type Tile } from '../kit';

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl', { alpha: false, preserveDrawingBuffer: true });
  const { gl } = kit;
  ['OES_texture_float', 'WEBGL_depth_texture'].forEach(name => gl.getExtension(name));
  const instancing = gl.getExtension('ANGLE_instanced_arrays');

  const show = (colour: string, texture: WebGLTexture, target: number = gl.TEXTURE_2D): Tile => {
    const program = kit.flat(`uniform highp sampler${target === gl.TEXTURE_2D ? '2D' : 'Cube'} image; main: color = ${colour};`);
    return () => {
      gl.bindTexture(target, texture);
      kit.fill(program);
    };
  };
  const make = (side: number, format: number, type: number, data: ArrayBufferView | null, minify?: number) => {
    const texture = kit.texture(gl.TEXTURE_2D, minify);
    gl.texImage2D(gl.TEXTURE_2D, 0, format, side, side, 0, format, type, data);
    return texture;
  };

  const numbers = make(4, gl.RGBA, gl.FLOAT, floats(64, -7000));
  const grey = make(4, gl.LUMINANCE, gl.UNSIGNED_BYTE, noise(16));
  // It repeats, and its side is no power of two.
  const incomplete = make(3, gl.RGBA, gl.UNSIGNED_BYTE, noise(36));
  const levels = make(4, gl.RGBA, gl.UNSIGNED_BYTE, noise(64), gl.NEAREST_MIPMAP_NEAREST);
  [2, 1].forEach((side, at) => gl.texImage2D(gl.TEXTURE_2D, at + 1, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, noise(16, 99 * side)));
  const cube = kit.texture(gl.TEXTURE_CUBE_MAP);
  for (let face = 0; face < 6; face++) {
    gl.texImage2D(gl.TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, gl.RGBA, 2, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, noise(16, 9 + face));
  }
  const depth = make(4, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
  const slope = kit.program('main: uv = position.xyz; gl_Position = position.xyxw;', 'main: color = vec4(1);');
  const target = kit.framebuffer([gl.DEPTH_ATTACHMENT, depth], [gl.COLOR_ATTACHMENT0, make(4, gl.RGBA, gl.UNSIGNED_BYTE, null)]);
  kit.into(target, 4, () => kit.having([gl.DEPTH_TEST], () => {
    gl.clear(gl.DEPTH_BUFFER_BIT);
    kit.fill(slope);
  }));

  const dots = kit.program(
    'attribute vec2 centre; main: uv = centre.xyx + 0.5; gl_Position = vec4(0.2 * position.xy + centre, 0, 1);',
    'main: color = vec4(uv, 1);',
  );
  const centres = kit.buffer(new Float32Array(4));
  const indices = kit.buffer(new Uint8Array([0, 1, 2, 2, 1, 3]), gl.ELEMENT_ARRAY_BUFFER);
  const trail: Tile = frame => {
    const location = gl.getAttribLocation(dots, 'centre');
    kit.use(dots);
    gl.bindBuffer(gl.ARRAY_BUFFER, centres);
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, new Float32Array([0.5 * frame - 0.5, -0.5, 0.5 * frame - 0.5, 0.5]));
    gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(location);
    instancing?.vertexAttribDivisorANGLE(location, 1);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices);
    instancing?.drawElementsInstancedANGLE(gl.TRIANGLES, 6, gl.UNSIGNED_BYTE, 0, 2);
    gl.disableVertexAttribArray(location);
  };

  const plain = 'texture2D(image, uv.xy)';
  const tiles = [
    show(`fract(${plain})`, numbers),
    show(plain, grey),
    show(`${plain}.arga`, incomplete),
    show('texture2D(image, uv.xy, 3.0 + floor(3.0 * uv.x))', levels),
    show('textureCube(image, vec3(sin(6.3 * uv.x), 4.0 * uv.y - 2.0, cos(6.3 * uv.x)))', cube, gl.TEXTURE_CUBE_MAP),
    show(`${plain}.rrrr`, depth),
    trail,
  ];
  return kit.page(tiles, () => undefined);
}
