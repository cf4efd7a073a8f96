// Keeps the scene's copy of each texture up to date.
//
// A texture is read back when it is first used. From then on, what the GPU does to it is recorded as steps, so that
// an error in one pass reaches the next. What the application uploads is read back before the next use.

import { isDepth, isInteger } from './formats';
import { cached, type Context, GL } from './gl';
import { encodingOf, type Reader } from './readback';
import type { Image, Scene, Size, Step, Texture } from './scene';
import { type Box, chainLength, shrunk, type Surface } from './tracker';

const KINDS = new Map<number | undefined, string>([
  [GL.TEXTURE_CUBE_MAP, 'cube'], [GL.TEXTURE_3D, '3d'], [GL.TEXTURE_2D_ARRAY, '2d_array'],
]);

/** Past this many changed boxes, whole levels are read. */
const MOST_BOXES = 64;

interface Copy {
  index: number;
  texture: Texture;
  /** What the application has changed since it was read. */
  stale: Box[];
  /** Whether it could not be read, and nothing has yet replaced what it held. */
  isGuessed: boolean;
}

const volume = ([width, height, depth]: Size) => width * height * depth;

/** The size that level 0 has, or would have. */
export function baseSize(surface: Surface): Size | undefined {
  const first = surface.levels.findIndex(size => size);
  const size = surface.levels[first];
  return size && shrunk(surface, size, -first);
}

/** Whether a level is there, and has the size that its place in the chain calls for. */
export function hasLevel(surface: Surface, level: number): boolean {
  const size = baseSize(surface);
  return !!size && level < chainLength(surface, size) && String(surface.levels[level]) === String(shrunk(surface, size, level));
}

export class Textures {
  private readonly copies = new Map<Surface, Copy>();
  private readonly stencils = new WeakMap<Surface, Surface>();

  constructor(
    private readonly scene: Scene,
    private readonly context: Context,
    private readonly reader: Reader,
    private readonly addStep: (step: Step) => void,
  ) {}

  /** The stencil part of a surface. */
  stencilOf(surface: Surface): Surface {
    const stencil = cached(this.stencils, surface, (): Surface => ({ format: 'stencil8', levels: [] }));
    stencil.levels = surface.levels;
    return stencil;
  }

  /** The application has replaced some texels. */
  changed(surface: Surface, box: Box): void {
    const copy = this.copies.get(surface);
    if (!copy) return;
    copy.stale.push(box);
    if (copy.stale.length <= MOST_BOXES) return;
    copy.stale = [...new Set(copy.stale.map(it => it.level))].map(level => this.whole(surface, copy.texture, level));
  }

  /** The GPU has changed it unrecorded, so it must be read again. */
  forget(surface: Surface): void {
    this.copies.delete(surface);
  }

  /** For a surface whose contents matter. Gives its number in the scene. */
  read(surface: Surface): number {
    const copy = this.update(surface, false);
    if (copy.isGuessed) this.scene.leftOut.add('what a renderbuffer held before the recording');
    return copy.index;
  }

  /** For a surface that is drawn to. With `isReplaced`, nothing is left of the layer that is attached. */
  write(surface: Surface, isReplaced: boolean): number {
    const isOneImage = surface.levels.length === 1 && surface.levels[0]?.[2] === 1;
    const copy = this.update(surface, isReplaced && isOneImage);
    copy.isGuessed &&= !isReplaced;
    return copy.index;
  }

  /** The application has made the other levels of a texture from its first. */
  makeMipmaps(surface: Surface): void {
    const copy = this.copies.get(surface);
    if (!copy || isInteger(surface.format) || isDepth(surface.format)) return;
    this.addLevels(surface, copy.texture, false);
    this.addStep({ mipmaps: this.update(surface, false).index });
  }

  private update(surface: Surface, isReplaced: boolean): Copy {
    const size = baseSize(surface) ?? [1, 1, 1];
    let copy = this.copies.get(surface);
    if (copy?.texture.format !== surface.format || String(copy.texture.size) !== String(size)) {
      const texture = { kind: KINDS.get(surface.texture?.target) ?? '2d', format: surface.format, size, levels: [] };
      this.addLevels(surface, texture, !isReplaced);
      copy = { index: this.scene.addTexture(texture), texture, stale: [], isGuessed: !surface.texture };
      this.copies.set(surface, copy);
      // That is how WebGL makes a renderbuffer.
      if (!isReplaced && !surface.texture && isDepth(surface.format)) {
        this.addStep({ pass: { colors: [], depth: { texture: copy.index, level: 0, layer: 0 }, commands: [{ clear: { depth: 1 } }] } });
      }
    }
    this.addLevels(surface, copy.texture, false);
    for (const box of copy.stale.splice(0).filter(box => !isReplaced && this.fits(surface, box))) {
      const image = this.image(surface, box);
      if (image) this.addStep({ upload: { texture: copy.index, ...box, image } });
    }
    return copy;
  }

  private fits(surface: Surface, { level, offset, size }: Box): boolean {
    const room = surface.levels[level] ?? [];
    return hasLevel(surface, level) && volume(size) > 0 && room.every((side, axis) => (offset[axis] ?? 0) + (size[axis] ?? 0) <= side);
  }

  private whole(surface: Surface, texture: Texture, level: number): Box {
    return { level, offset: [0, 0, 0], size: shrunk(surface, texture.size, level) };
  }

  /** Gives the scene's texture the levels that it still lacks. */
  private addLevels(surface: Surface, texture: Texture, withContents: boolean): void {
    const count = Math.max(1, ...surface.levels.map((_, level) => (hasLevel(surface, level) ? level + 1 : 0)).filter(Boolean));
    for (let level = texture.levels.length; level < count; level++) {
      const box = this.whole(surface, texture, level);
      this.scene.spend('texels', volume(box.size));
      texture.levels.push(withContents && hasLevel(surface, level) ? this.image(surface, box) : null);
    }
  }

  private image(surface: Surface, box: Box): Image | null {
    const { texture } = surface;
    if (!texture) return null;
    const encoding = encodingOf(surface.format, this.context);
    const read = () => this.reader.readTexture(surface, texture, box, encoding);
    return { file: this.scene.addFile(volume(box.size) * encoding.bytesPerTexel, read), format: encoding.format };
  }
}
