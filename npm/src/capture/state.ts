// The fixed-function state of a draw, as a scene has it. What is at its default is left undefined.

import { isDepth, isInteger } from './formats';
import { type Constant, type Context, GL, spellings } from './gl';
import { ANISOTROPY } from './readback';
import { hasLevel } from './textures';
import { chainLength, type Surface } from './tracker';

export const MODES = spellings('POINTS', 'LINES', 'LINE_LOOP', 'LINE_STRIP', 'TRIANGLES', 'TRIANGLE_STRIP', 'TRIANGLE_FAN');
const COMPARISONS = spellings('NEVER', 'LESS', 'EQUAL', 'LEQUAL', 'GREATER', 'NOTEQUAL', 'GEQUAL', 'ALWAYS');
const FACES = spellings('FRONT', 'BACK', 'FRONT_AND_BACK');
const STENCIL_OPS = spellings('KEEP', 'ZERO', 'REPLACE', 'INCR', 'INCR_WRAP', 'DECR', 'DECR_WRAP', 'INVERT');
const WRAPS = spellings('CLAMP_TO_EDGE', 'REPEAT', 'MIRRORED_REPEAT');
const FILTERS = spellings(
  'NEAREST', 'LINEAR', 'NEAREST_MIPMAP_NEAREST', 'NEAREST_MIPMAP_LINEAR', 'LINEAR_MIPMAP_NEAREST', 'LINEAR_MIPMAP_LINEAR',
);
const FACTORS = spellings(
  'ZERO', 'ONE', 'SRC_COLOR', 'ONE_MINUS_SRC_COLOR', 'DST_COLOR', 'ONE_MINUS_DST_COLOR', 'SRC_ALPHA', 'ONE_MINUS_SRC_ALPHA',
  'DST_ALPHA', 'ONE_MINUS_DST_ALPHA', 'CONSTANT_COLOR', 'ONE_MINUS_CONSTANT_COLOR', 'CONSTANT_ALPHA',
  'ONE_MINUS_CONSTANT_ALPHA', 'SRC_ALPHA_SATURATE',
);
const EQUATIONS = new Map<number, string>([
  [GL.FUNC_ADD, 'add'], [GL.FUNC_SUBTRACT, 'subtract'], [GL.FUNC_REVERSE_SUBTRACT, 'reverse_subtract'], ...spellings('MIN', 'MAX'),
]);

/** State that a scene cannot hold: its extension, its query, its usual value, and what to call it. */
const UNRECORDED: [string, number, unknown, string][] = [
  ['ext_clip_control', 0x935c, 0x8ca1, 'a changed clip origin'],
  ['ext_clip_control', 0x935d, 0x935e, 'clip-space depth from 0 to 1'],
  ['ext_depth_clamp', 0x864f, false, 'depth clamping'],
  ['webgl_provoking_vertex', 0x8e4f, 0x8e4e, 'flat varyings from the first vertex'],
  ['webgl_polygon_mode', 0x0b40, 0x1b02, 'wireframe polygons'],
];

/** What the present state has that a scene cannot hold, in words. */
export function unrecorded({ gl, extensions }: Context): string[] {
  const changed = UNRECORDED.filter(([extension, query, usual]) => extensions.has(extension) && gl.getParameter(query) !== usual);
  const factors = gl.isEnabled(GL.BLEND) ? [GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA] : [];
  return [
    ...changed.map(row => row[3]),
    ...(factors.some(query => !FACTORS.has(gl.getParameter(query))) ? ['blending with a second source'] : []),
    ...(gl.getParameter(GL.SAMPLES) > 1 ? ['multisampling'] : []),
  ];
}

const ifOn = <T>({ gl }: Context, feature: number, read: () => T): T | undefined => (gl.isEnabled(feature) ? read() : undefined);

/** WebGL takes a NaN or an infinity for some state where a scene does not. */
export const finite = (numbers: Iterable<number>): number[] => Array.from(numbers, it => (Number.isFinite(it) ? it : 0));

export function scissor(context: Context): number[] | undefined {
  return ifOn(context, GL.SCISSOR_TEST, () => [...context.gl.getParameter(GL.SCISSOR_BOX)]);
}

export function drawState(context: Context): object {
  const { gl } = context;
  const get = (name: Constant) => gl.getParameter(GL[name]);
  const stencilFace = (face: 'STENCIL_' | 'STENCIL_BACK_') => ({
    test: COMPARISONS.get(get(`${face}FUNC`)),
    reference: Math.max(0, Math.min(get(`${face}REF`), 255)),
    read_mask: get(`${face}VALUE_MASK`) & 255,
    write_mask: get(`${face}WRITEMASK`) & 255,
    fail: STENCIL_OPS.get(get(`${face}FAIL`)),
    depth_fail: STENCIL_OPS.get(get(`${face}PASS_DEPTH_FAIL`)),
    pass: STENCIL_OPS.get(get(`${face}PASS_DEPTH_PASS`)),
  });
  const formula = (part: 'RGB' | 'ALPHA') => [
    FACTORS.get(get(`BLEND_SRC_${part}`)) ?? 'one',
    EQUATIONS.get(get(`BLEND_EQUATION_${part}`)),
    FACTORS.get(get(`BLEND_DST_${part}`)) ?? 'zero',
  ];
  const [thinnest, widest] = get('ALIASED_LINE_WIDTH_RANGE');
  return {
    viewport: [...get('VIEWPORT')],
    scissor: scissor(context),
    depth_range: finite(get('DEPTH_RANGE')),
    cull: ifOn(context, GL.CULL_FACE, () => FACES.get(get('CULL_FACE_MODE'))),
    front: get('FRONT_FACE') === GL.CW ? 'cw' : undefined,
    polygon_offset: ifOn(context, GL.POLYGON_OFFSET_FILL, () => finite([get('POLYGON_OFFSET_FACTOR'), get('POLYGON_OFFSET_UNITS')])),
    line_width: Math.max(thinnest, Math.min(get('LINE_WIDTH') || 1, widest)),
    depth: ifOn(context, GL.DEPTH_TEST, () => ({ test: COMPARISONS.get(get('DEPTH_FUNC')), write: get('DEPTH_WRITEMASK') })),
    stencil: ifOn(context, GL.STENCIL_TEST, () => [stencilFace('STENCIL_'), stencilFace('STENCIL_BACK_')]),
    blend: ifOn(context, GL.BLEND, () => ({ color: formula('RGB'), alpha: formula('ALPHA'), constant: finite(get('BLEND_COLOR')) })),
    color_mask: get('COLOR_WRITEMASK'),
  };
}

/** How the active unit reads its texture; `undefined` if that is incomplete, and so reads as black. */
export function samplerState(context: Context, target: number, surface: Surface): object | undefined {
  const { gl, isWebGL2, extensions } = context;
  const sampler: WebGLSampler | null = isWebGL2 ? gl.getParameter(GL.SAMPLER_BINDING) : null;
  const get = (name: number) => (sampler ? gl.getSamplerParameter(sampler, name) : gl.getTexParameter(target, name));
  const [minify, mipmap] = FILTERS.get(get(GL.TEXTURE_MIN_FILTER))?.split('_mipmap_') ?? [];
  const magnify = FILTERS.get(get(GL.TEXTURE_MAG_FILTER));
  const wrap = [GL.TEXTURE_WRAP_S, GL.TEXTURE_WRAP_T, isWebGL2 ? GL.TEXTURE_WRAP_R : GL.TEXTURE_WRAP_T]
    .map(axis => WRAPS.get(get(axis)) ?? 'mirrored_repeat');
  const compares = isWebGL2 && get(GL.TEXTURE_COMPARE_MODE) !== GL.NONE;

  let [first, last] = isWebGL2 ? [GL.TEXTURE_BASE_LEVEL, GL.TEXTURE_MAX_LEVEL].map(it => gl.getTexParameter(target, it)) : [0, 1000];
  if (isWebGL2 && gl.getTexParameter(target, GL.TEXTURE_IMMUTABLE_FORMAT)) {
    first = Math.min(first, surface.levels.length - 1);
    last = Math.max(first, Math.min(last, surface.levels.length - 1));
  }
  const size = surface.levels[first];
  if (!size) return undefined;
  last = Math.min(last, first + chainLength(surface, size) - 1);
  const needed = Array.from({ length: mipmap ? Math.max(1, last - first + 1) : 1 }, (_, step) => first + step);

  const { format } = surface;
  const canFilter = isDepth(format) ? compares || !isWebGL2
    : format.endsWith('32f') ? extensions.has('oes_texture_float_linear')
    : format.endsWith('16f') ? isWebGL2 || extensions.has('oes_texture_half_float_linear')
    : !isInteger(format);
  const needsPowerOfTwo = !isWebGL2 && (mipmap || wrap.some(mode => mode !== 'clamp_to_edge'));
  const isComplete = needed.every(level => hasLevel(surface, level))
    && (canFilter || ![magnify, minify, mipmap].includes('linear'))
    && !(needsPowerOfTwo && size.slice(0, 2).some(side => side & (side - 1)));
  if (!isComplete) return undefined;
  return {
    magnify,
    minify,
    mipmap,
    wrap,
    compare: compares ? COMPARISONS.get(get(GL.TEXTURE_COMPARE_FUNC)) : undefined,
    levels: [first, Math.max(first, last)],
    lod: isWebGL2 ? [GL.TEXTURE_MIN_LOD, GL.TEXTURE_MAX_LOD].map(it => Math.max(-1000, Math.min(get(it) || 0, 1000))) : undefined,
    anisotropy: extensions.has(ANISOTROPY.extension) ? (get(ANISOTROPY.parameter) ?? undefined) : undefined,
  };
}
