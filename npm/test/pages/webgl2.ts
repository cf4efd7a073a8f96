// A WebGL 2 application that uses all that a scene can hold.

import { floats, Kit, noise, TILE, type Tile } from '../kit';

/** A floor that reaches behind the eye and past the far plane, with mipmaps. */
function floor(kit: Kit): Tile {
  const { gl } = kit;
  const texture = kit.texture(gl.TEXTURE_2D, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR);
  const wave = (at: number) => 128 + 100 * Math.sin(((at >> 2) % 32) * (Math.PI / 16) + (at & 3)) * Math.cos((at >> 7) * (Math.PI / 16));
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 32, 32, 0, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.from({ length: 4096 }, (_, at) => wave(at)));
  gl.generateMipmap(gl.TEXTURE_2D);
  const program = kit.program(
    'uniform float turn; main: vec2 p = 9.0 * mat2(1, turn, -turn, 1) * position.xy; uv = p.xyy * 0.2; gl_Position = vec4(p.x, -1.0, 1.3 * p.y - 2.0, p.y);',
    'uniform sampler2D image; main: color = texture(image, uv.xy);',
  );
  return frame => {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    kit.fill(program, { turn: [0.2 + 0.1 * frame] });
  };
}

/** Triangles that cross, with indices, a uniform block that changes, culling, a polygon offset and a depth range. */
function solids(kit: Kit): Tile {
  const { gl } = kit;
  const program = kit.program(
    'layout(std140) uniform View { vec4 unused; mat4 turn; }; flat out vec3 tint; main: tint = fract(position.xyz * 7.0); uv = tint; gl_Position = turn * position;',
    'flat in vec3 tint; uniform float shade; main: color = vec4(tint * shade, gl_FrontFacing ? 1.0 : gl_FragCoord.z);',
  );
  gl.uniformBlockBinding(program, 0, 3);
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  kit.buffer(new Int8Array(noise(64).buffer));
  gl.vertexAttribPointer(0, 3, gl.BYTE, true, 4, 4);
  gl.enableVertexAttribArray(0);
  kit.buffer(Uint16Array.from([9, 9, 0, 1, 2, 3, 4, 5, 65535, 6, 7, 8, 9, 10, 11, 12]), gl.ELEMENT_ARRAY_BUFFER);
  gl.bindVertexArray(null);
  const block = kit.buffer(new Uint8Array(512), gl.UNIFORM_BUFFER);
  return frame => kit.having([gl.DEPTH_TEST], () => {
    gl.bindBufferRange(gl.UNIFORM_BUFFER, 3, block, 256, 80);
    gl.bufferSubData(gl.UNIFORM_BUFFER, 272, new Float32Array([7, 1, frame / 4, 0, 0, 0, 1, 0, 0.2, 0, 0, 0.9, 0, 0, 0, 0, 1]), 1);
    kit.use(program, { shade: [1] });
    gl.bindVertexArray(array);
    gl.depthRange(0.1, 0.8);
    gl.drawElements(gl.TRIANGLE_STRIP, 14, gl.UNSIGNED_SHORT, 4);
    gl.uniform1f(gl.getUniformLocation(program, 'shade'), 0.4);
    gl.polygonOffset(-1, -4);
    gl.frontFace(gl.CW);
    kit.having([gl.CULL_FACE, gl.POLYGON_OFFSET_FILL], () => gl.drawRangeElements(gl.TRIANGLE_STRIP, 0, 12, 14, gl.UNSIGNED_SHORT, 4));
    gl.frontFace(gl.CCW);
    gl.depthRange(0, 1);
    gl.bindVertexArray(null);
  });
}

function blending(kit: Kit): Tile {
  const { gl } = kit;
  const program = kit.flat('uniform vec4 ink; main: color = ink * vec4(uv.x, 1.0 - uv.x, 1.0, 0.3 + uv.x);');
  const formulas = [
    [gl.SRC_ALPHA, gl.FUNC_ADD, gl.ONE_MINUS_SRC_ALPHA], [gl.DST_COLOR, gl.FUNC_ADD, gl.ONE_MINUS_SRC_COLOR],
    [gl.ONE, gl.FUNC_SUBTRACT, gl.CONSTANT_COLOR], [gl.CONSTANT_ALPHA, gl.FUNC_REVERSE_SUBTRACT, gl.ONE],
    [gl.ONE, gl.MIN, gl.ZERO], [gl.ONE, gl.MAX, gl.ZERO],
    [gl.SRC_ALPHA_SATURATE, gl.FUNC_ADD, gl.DST_ALPHA], [gl.ONE_MINUS_DST_COLOR, gl.FUNC_ADD, gl.ONE_MINUS_CONSTANT_COLOR],
  ] as const;
  return () => kit.stripes([...formulas], ([source, equation, there]) => {
    kit.fill(program, { ink: [0.9, 0.5, 0.6, 0.7] });
    gl.blendColor(0.2, 0.4, 0.6, 0.3);
    gl.blendFuncSeparate(source, there, gl.ONE_MINUS_DST_ALPHA, gl.SRC_COLOR);
    gl.blendEquationSeparate(equation, gl.FUNC_ADD);
    kit.having([gl.BLEND], () => kit.fill(program, { ink: [0.6, 1.5, 0.8, 1] }));
  });
}

/** With discards, a written depth and a colour mask. */
function stencil(kit: Kit): Tile {
  const { gl } = kit;
  const disc = kit.flat('uniform vec4 at; main: if (distance(uv.xy, at.xy) > at.z) discard; color = at; gl_FragDepth = at.w * uv.x;');
  return () => kit.having([gl.STENCIL_TEST, gl.DEPTH_TEST], () => {
    gl.stencilFunc(gl.ALWAYS, 0, 255);
    gl.stencilOp(gl.KEEP, gl.INCR_WRAP, gl.DECR_WRAP);
    gl.colorMask(true, false, true, true);
    [[0.3, 0.3, 0.3, 0.5], [0.6, 0.4, 0.3, 0.9], [0.5, 0.7, 0.3, 0.2]].forEach(at => kit.fill(disc, { at }));
    gl.colorMask(true, true, true, true);
    gl.stencilFunc(gl.EQUAL, 2, 3);
    kit.fill(disc, { at: [0.5, 1, 2, 0] });
  });
}

/** With a matrix, packed and integer attributes, and one that is constant. */
function instances(kit: Kit): Tile {
  const { gl } = kit;
  const program = kit.program(
    `layout(location = 1) in mat2 turn; layout(location = 3) in vec4 tint; layout(location = 4) in ivec2 cell; layout(location = 5) in float size;
     main: uv = tint.rgb + 0.1 * float(gl_InstanceID + gl_VertexID) - 0.3; gl_Position = vec4(size * (turn * position.xy) + vec2(cell) * 0.5, 0, 1);`,
    'main: color = vec4(uv, 1);',
  );
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  kit.use(program);
  kit.buffer(new Float32Array([1, 0, 0, 1, 0.8, 0.6, -0.6, 0.8]));
  [1, 2].forEach(location => gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 16, 8 * location - 8));
  kit.buffer(noise(16));
  gl.vertexAttribPointer(3, 4, gl.UNSIGNED_INT_2_10_10_10_REV, true, 0, 0);
  kit.buffer(new Int16Array([-1, -1, 1, -1, -1, 1, 1, 1]));
  gl.vertexAttribIPointer(4, 2, gl.SHORT, 0, 0);
  [2, 2, 1, 1].forEach((divisor, at) => gl.vertexAttribDivisor(at + 1, divisor));
  [1, 2, 3, 4].forEach(location => gl.enableVertexAttribArray(location));
  gl.bindVertexArray(null);
  return frame => {
    gl.useProgram(program);
    gl.bindVertexArray(array);
    gl.vertexAttrib1f(5, 0.3 + 0.05 * frame);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, 4);
    gl.bindVertexArray(null);
  };
}

/** Points, lines and a fan, from a buffer that changes. */
function primitives(kit: Kit): Tile {
  const { gl } = kit;
  const vertex = 'main: uv = position.xyz + 0.6; gl_Position = position; gl_PointSize = 8.0;';
  const [plain, sprite] = [kit.program(vertex, 'main: color = vec4(uv, 1);'), kit.program(vertex, 'main: color = vec4(gl_PointCoord, 0, 1);')];
  const positions = kit.buffer(new Float32Array([-0.71, -0.62, 0.68, -0.41, 0.53, 0.66, -0.47, 0.59, -0.3, 0.1]));
  return frame => {
    kit.use(plain, {}, positions);
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, new Float32Array([-0.71 + 0.1 * frame]));
    gl.drawArrays(gl.TRIANGLE_FAN, 1, 4);
    gl.drawArrays(gl.LINE_LOOP, 0, 4);
    kit.use(sprite, {}, positions);
    gl.drawArrays(gl.POINTS, 0, 4);
  };
}

type Upload = [internalFormat: number, format: number, type: number, data: ArrayBufferView];

function show(kit: Kit, fragment: string, textures: WebGLTexture[], target: number = kit.gl.TEXTURE_2D): Tile {
  const program = kit.flat(fragment);
  return () => kit.stripes(textures, texture => {
    kit.gl.bindTexture(target, texture);
    kit.fill(program);
  });
}

function formats(kit: Kit): Tile[] {
  const { gl } = kit;
  const make = ([internalFormat, format, type, data]: Upload) => {
    const texture = kit.texture();
    gl.texImage2D(gl.TEXTURE_2D, 0, internalFormat, 4, 2, 0, format, type, data);
    return texture;
  };
  const [bytes, shorts, words, numbers] = [noise(64), new Uint16Array(noise(64).buffer), new Uint32Array(noise(128).buffer), floats(32, 1.2)];
  const fixed: Upload[] = [
    [gl.R8, gl.RED, gl.UNSIGNED_BYTE, bytes], [gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, bytes],
    [gl.LUMINANCE_ALPHA, gl.LUMINANCE_ALPHA, gl.UNSIGNED_BYTE, bytes], [gl.ALPHA, gl.ALPHA, gl.UNSIGNED_BYTE, bytes],
    [gl.RGB565, gl.RGB, gl.UNSIGNED_SHORT_5_6_5, shorts], [gl.RGBA, gl.RGBA, gl.UNSIGNED_SHORT_4_4_4_4, shorts],
    [gl.RGB10_A2, gl.RGBA, gl.UNSIGNED_INT_2_10_10_10_REV, words], [gl.RG8_SNORM, gl.RG, gl.BYTE, new Int8Array(bytes.buffer)],
  ];
  const floating: Upload[] = [
    [gl.RGBA16F, gl.RGBA, gl.FLOAT, numbers], [gl.RG16F, gl.RG, gl.FLOAT, numbers], [gl.R32F, gl.RED, gl.FLOAT, numbers],
    [gl.RGB32F, gl.RGB, gl.FLOAT, numbers], [gl.R11F_G11F_B10F, gl.RGB, gl.FLOAT, numbers], [gl.RGB9_E5, gl.RGB, gl.FLOAT, numbers],
    [gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, shorts],
  ];
  const signed: Upload[] = [
    [gl.RGBA8I, gl.RGBA_INTEGER, gl.BYTE, new Int8Array(bytes.buffer)], [gl.RG32I, gl.RG_INTEGER, gl.INT, new Int32Array(words.buffer)],
  ];
  const unsigned: Upload[] = [[gl.R16UI, gl.RED_INTEGER, gl.UNSIGNED_SHORT, shorts], [gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words]];
  // DXT1, plain and sRGB.
  ['WEBGL_compressed_texture_s3tc', 'WEBGL_compressed_texture_s3tc_srgb'].forEach(name => gl.getExtension(name));
  const compressed = [0x83f0, 0x8c4c].map(format => {
    const texture = kit.texture();
    gl.compressedTexImage2D(gl.TEXTURE_2D, 0, format, 4, 4, 0, noise(8, 77));
    return texture;
  });
  const plain = 'uniform sampler2D image; main: color = texture(image, uv.xy);';
  const integers = (prefix: string) => `uniform highp ${prefix}sampler2D image; main: color = vec4(ivec4(texture(image, uv.xy) >> 1) & 7) / 7.0;`;
  return [
    show(kit, plain, fixed.map(make)),
    show(kit, plain, [...floating.map(make), ...compressed]),
    show(kit, integers('i'), signed.map(make)),
    show(kit, integers('u'), unsigned.map(make)),
  ];
}

/** A cube, a volume and an array, with levels of their own and a sampler object. */
function kinds(kit: Kit): Tile[] {
  const { gl } = kit;
  const cube = kit.texture(gl.TEXTURE_CUBE_MAP, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR);
  gl.texStorage2D(gl.TEXTURE_CUBE_MAP, 2, gl.RGBA8, 4, 4);
  for (let face = 0; face < 6; face++) {
    [4, 2].forEach((side, level) =>
      gl.texSubImage2D(gl.TEXTURE_CUBE_MAP_POSITIVE_X + face, level, 0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, noise(64, 9 + face + 7 * level)));
  }
  const layered = (target: number) => {
    const texture = kit.texture(target, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR);
    gl.texImage3D(target, 0, gl.RGBA8, 4, 4, 4, 0, gl.RGBA, gl.UNSIGNED_BYTE, noise(256));
    gl.generateMipmap(target);
    return texture;
  };
  const [volume, array] = [layered(gl.TEXTURE_3D), layered(gl.TEXTURE_2D_ARRAY)];
  gl.texParameteri(gl.TEXTURE_2D_ARRAY, gl.TEXTURE_BASE_LEVEL, 1);
  const sampler = gl.createSampler();
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, gl.MIRRORED_REPEAT);
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  gl.samplerParameterf(sampler, gl.TEXTURE_MAX_LOD, 0.5);
  const around = 'vec3(sin(6.3 * uv.x), 4.0 * uv.y - 2.0, cos(6.3 * uv.x))';
  const layers = show(kit, 'uniform highp sampler2DArray image; main: color = textureLod(image, vec3(3.0 * uv.xy - 1.0, 4.0 * uv.x), 3.0);', [array], gl.TEXTURE_2D_ARRAY);
  return [
    show(kit, `uniform highp samplerCube image; main: color = textureLod(image, ${around}, uv.x);`, [cube], gl.TEXTURE_CUBE_MAP),
    show(kit, 'uniform highp sampler3D image; main: color = textureLod(image, uv.xyx * 1.3, step(0.7, uv.y));', [volume], gl.TEXTURE_3D),
    frame => {
      gl.bindSampler(0, sampler);
      layers(frame);
      gl.bindSampler(0, null);
    },
  ];
}

/** One shadow map is drawn before the recording, and the other in each frame. */
function shadows(kit: Kit): Tile {
  const { gl } = kit;
  const caster = kit.program('uniform float size; main: uv = position.xyz; gl_Position = vec4(position.xy * size, position.x * 0.5, 1);', 'main: color = vec4(1);');
  const maps = [0, 1].map(() => {
    const texture = kit.texture(gl.TEXTURE_2D, gl.LINEAR, gl.LINEAR);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, 8, 8);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    const framebuffer = kit.framebuffer([gl.DEPTH_ATTACHMENT, texture]);
    const cast = (size: number) => kit.into(framebuffer, 8, () => kit.having([gl.DEPTH_TEST], () => {
      gl.clear(gl.DEPTH_BUFFER_BIT);
      kit.fill(caster, { size: [size] });
    }));
    cast(0.7);
    return { texture, cast };
  });
  const lit = kit.flat('uniform highp sampler2DShadow maps[2]; main: color = vec4(texture(maps[0], uv.xyy), texture(maps[1], vec3(uv.xy, 1.4 - uv.y)), 0, 1);');
  gl.useProgram(lit);
  gl.uniform1iv(gl.getUniformLocation(lit, 'maps'), [1, 2]);
  return frame => {
    maps[1]?.cast(0.3 + 0.3 * frame);
    maps.forEach(({ texture }, index) => {
      gl.activeTexture(gl.TEXTURE1 + index);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    gl.activeTexture(gl.TEXTURE0);
    kit.fill(lit);
  };
}

/** Two targets at once, of which one gathers over the frames; then uploads, a copy, mipmaps and a blit. */
function passes(kit: Kit): Tile[] {
  const { gl } = kit;
  gl.getExtension('EXT_color_buffer_float');
  const target = (format: number, levels: number) => {
    const texture = kit.texture(gl.TEXTURE_2D, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR);
    gl.texStorage2D(gl.TEXTURE_2D, levels, format, 8, 8);
    return texture;
  };
  const [sum, encoded, collage] = [target(gl.RGBA16F, 1), target(gl.SRGB8_ALPHA8, 1), target(gl.RGBA8, 3)];
  const both = kit.framebuffer([gl.COLOR_ATTACHMENT0, sum], [gl.COLOR_ATTACHMENT1, encoded]);
  const small = kit.framebuffer([gl.COLOR_ATTACHMENT0, collage]);
  const two = kit.flat('layout(location = 1) out vec4 more; main: color = vec4(uv - 0.3, 2); more = vec4(0.3 * uv.yxx, 0.5);');
  const showBoth = show(kit, 'uniform sampler2D image; main: color = texture(image, uv.xy) * 0.6;', [sum, encoded]);
  const showLevels = show(kit, 'uniform sampler2D image; main: color = textureLod(image, uv.xy, step(0.5, uv.x));', [collage]);
  const canvas = Object.assign(document.createElement('canvas'), { width: 3, height: 2 });
  return [
    frame => {
      kit.into(both, 8, () => kit.having([gl.BLEND], () => {
        gl.drawBuffers([gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1]);
        gl.clearBufferfv(gl.COLOR, 1, [0.1, 0, 0.3, 0]);
        gl.blendEquation(gl.FUNC_ADD);
        gl.blendFunc(gl.ONE, gl.ONE);
        kit.fill(two);
      }));
      showBoth(frame);
    },
    frame => {
      gl.bindTexture(gl.TEXTURE_2D, collage);
      gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 2 * TILE + 9, 1, 8, 8);
      canvas.getContext('2d')?.putImageData(new ImageData(Uint8ClampedArray.from(noise(24, 5 + frame)), 3), 0, 0);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 1, 3, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
      gl.generateMipmap(gl.TEXTURE_2D);
      showLevels(frame);
      const [x, y] = gl.getParameter(gl.VIEWPORT);
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, small);
      gl.blitFramebuffer(0, 0, 8, 8, x + 16, y + 16, x, y + TILE, gl.COLOR_BUFFER_BIT, gl.LINEAR);
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    },
  ];
}

function multiDraw(kit: Kit): Tile {
  const { gl } = kit;
  const extension = gl.getExtension('WEBGL_multi_draw');
  const program = kit.program(
    '#extension GL_ANGLE_multi_draw : require\nmain: uv = vec3(gl_DrawID, 1 - gl_DrawID, 0.5); gl_Position = position;',
    'main: color = vec4(uv, 1);',
  );
  return () => {
    kit.use(program);
    extension?.multiDrawArraysWEBGL(gl.TRIANGLES, [9, 0, 1], 1, [3, 3], 0, 2);
  };
}

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl2', {});
  const { gl } = kit;
  const makers = [floor, solids, blending, stencil, instances, primitives, formats, kinds, shadows, passes, multiDraw];
  return kit.page(makers.flatMap(make => make(kit)), () => {
    gl.clearColor(0.1, 0.2, 0.3, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  });
}
