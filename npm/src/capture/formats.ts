// From WebGL's formats of texels and vertex data to those of a scene.

import { GL, spellings } from './gl';

const SIZED = new Map([
  ...spellings(
    'R8', 'RG8', 'RGB8', 'RGBA8', 'R8_SNORM', 'RG8_SNORM', 'RGB8_SNORM', 'RGBA8_SNORM', 'SRGB8', 'SRGB8_ALPHA8',
    'R16F', 'RG16F', 'RGB16F', 'RGBA16F', 'R32F', 'RG32F', 'RGB32F', 'RGBA32F', 'R11F_G11F_B10F', 'RGB9_E5',
    'RGB565', 'RGBA4', 'RGB5_A1', 'RGB10_A2', 'RGB10_A2UI',
    'R8I', 'RG8I', 'RGB8I', 'RGBA8I', 'R16I', 'RG16I', 'RGB16I', 'RGBA16I', 'R32I', 'RG32I', 'RGB32I', 'RGBA32I',
    'R8UI', 'RG8UI', 'RGB8UI', 'RGBA8UI', 'R16UI', 'RG16UI', 'RGB16UI', 'RGBA16UI', 'R32UI', 'RG32UI', 'RGB32UI', 'RGBA32UI',
  ),
  [GL.DEPTH_COMPONENT16, 'depth16'], [GL.DEPTH_COMPONENT24, 'depth24'], [GL.DEPTH_COMPONENT32F, 'depth32f'],
  // A stencil buffer is a texture of its own in a scene.
  [GL.DEPTH_STENCIL, 'depth24'], [GL.DEPTH24_STENCIL8, 'depth24'], [GL.DEPTH32F_STENCIL8, 'depth32f'],
  [GL.STENCIL_INDEX8, 'stencil8'],
  // EXT_sRGB
  [0x8c40, 'srgb8'], [0x8c42, 'srgb8_alpha8'],
  // EXT_texture_norm16
  [0x822a, 'r16'], [0x822c, 'rg16'], [0x8054, 'rgb16'], [0x805b, 'rgba16'],
  [0x8f98, 'r16_snorm'], [0x8f99, 'rg16_snorm'], [0x8f9a, 'rgb16_snorm'], [0x8f9b, 'rgba16_snorm'],
]);

const UNSIZED = spellings('RGB', 'RGBA', 'LUMINANCE', 'ALPHA', 'LUMINANCE_ALPHA');

const HALF_FLOAT_OES = 0x8d61;

/** What follows the channels of an unsized format. */
const WIDTHS = new Map<number, string>([[GL.FLOAT, '32f'], [GL.HALF_FLOAT, '16f'], [HALF_FLOAT_OES, '16f']]);

const PACKED = new Map<number, string>([
  [GL.UNSIGNED_SHORT_5_6_5, 'rgb565'], [GL.UNSIGNED_SHORT_4_4_4_4, 'rgba4'], [GL.UNSIGNED_SHORT_5_5_5_1, 'rgb5_a1'],
]);

/** Ranges of compressed formats, and what holds them once decoded. The others need only `rgba8`. */
const COMPRESSED: [first: number, last: number, decoded: string][] = [
  [0x8c4c, 0x8c4f, 'srgb8_alpha8'], // S3TC
  [0x8dbb, 0x8dbe, 'rg16_snorm'], // RGTC
  [0x8e8d, 0x8e8d, 'srgb8_alpha8'], // BPTC
  [0x8e8e, 0x8e8f, 'rgb16f'],
  [0x9270, 0x9273, 'rg16_snorm'], // EAC
  [0x9275, 0x9275, 'srgb8_alpha8'], // ETC2
  [0x9277, 0x9277, 'srgb8_alpha8'],
  [0x9279, 0x9279, 'srgb8_alpha8'],
  [0x93d0, 0x93dd, 'srgb8_alpha8'], // ASTC
];

/** `type` matters only to an unsized format. */
export function texelFormat(internalFormat: number, type: number = GL.UNSIGNED_BYTE): string {
  if (internalFormat === GL.DEPTH_COMPONENT) return type === GL.UNSIGNED_SHORT ? 'depth16' : 'depth24';
  const channels = UNSIZED.get(internalFormat);
  if (channels) return PACKED.get(type) ?? channels + (WIDTHS.get(type) ?? '8');
  const isOfKind = ([first, last]: (typeof COMPRESSED)[number]) => first <= internalFormat && internalFormat <= last;
  return SIZED.get(internalFormat) ?? COMPRESSED.find(isOfKind)?.[2] ?? 'rgba8';
}

/** The kind of number that a format holds, as the names of formats end. */
export const numberOf = (format: string): string => /u?i$/.exec(format)?.[0] ?? 'f';

export const isInteger = (format: string): boolean => numberOf(format) !== 'f';

export const isDepth = (format: string): boolean => format.startsWith('depth');

/** For each type of vertex data: its bytes, then the ending of its format's name as it is and when normalised. */
const VERTEX_TYPES = new Map<number, [number, string, string]>([
  [GL.BYTE, [1, '8i', '8_snorm']],
  [GL.UNSIGNED_BYTE, [1, '8ui', '8']],
  [GL.SHORT, [2, '16i', '16_snorm']],
  [GL.UNSIGNED_SHORT, [2, '16ui', '16']],
  [GL.INT, [4, '32i', '32_snorm']],
  [GL.UNSIGNED_INT, [4, '32ui', '32']],
  [GL.HALF_FLOAT, [2, '16f', '16f']],
]);

export function vertexFormat(type: number, size: number, isNormalized: boolean): { format: string; bytes: number } {
  if (type === GL.INT_2_10_10_10_REV) return { format: isNormalized ? 'rgb10_a2_snorm' : 'rgb10_a2i', bytes: 4 };
  if (type === GL.UNSIGNED_INT_2_10_10_10_REV) return { format: isNormalized ? 'rgb10_a2' : 'rgb10_a2ui', bytes: 4 };
  const [bytes, plain, normalized] = VERTEX_TYPES.get(type) ?? [4, '32f', '32f'];
  return { format: 'rgba'.slice(0, size) + (isNormalized ? normalized : plain), bytes: bytes * size };
}
