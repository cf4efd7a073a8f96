// What a draw, a clear or a copy writes to, and what a copy reads from.

import { type Context, GL } from './gl';
import { upTo } from './inputs';
import { splitFace, type Surface, type Tracker } from './tracker';

/** One layer of one level of a surface. */
export interface View {
  surface: Surface;
  level: number;
  layer: number;
}

export interface Framebuffer {
  isCanvas: boolean;
  /** By draw buffer. For reading, the one that is read. */
  colors: (View | undefined)[];
  depth?: View;
  /** Its surface may also be that of the depth. */
  stencil?: View;
}

/** The buffers of a canvas. */
export class Canvas {
  private readonly color: Surface = { format: 'rgba8', levels: [] };
  private readonly depth: Surface = { format: 'depth24', levels: [] };

  constructor(private readonly context: Context) {}

  get size(): [width: number, height: number] {
    return [this.context.real.drawingBufferWidth, this.context.real.drawingBufferHeight];
  }

  framebuffer(): Framebuffer & { colors: [View] } {
    const { alpha, depth, stencil } = this.context.gl.getContextAttributes() ?? {};
    this.color.format = alpha ? 'rgba8' : 'rgb8';
    this.color.levels = this.depth.levels = [[...this.size, 1]];
    const view = (surface: Surface) => ({ surface, level: 0, layer: 0 });
    return { isCanvas: true, colors: [view(this.color)], depth: depth ? view(this.depth) : undefined, stencil: stencil ? view(this.depth) : undefined };
  }
}

/** `undefined` if it is incomplete, so that WebGL will refuse to use it. */
export function boundFramebuffer(tracker: Tracker, canvas: Canvas, purpose: 'draw' | 'read'): Framebuffer | undefined {
  const { gl, isWebGL2, extensions } = tracker.context;
  const reads = purpose === 'read' && isWebGL2;
  if (!gl.getParameter(reads ? GL.READ_FRAMEBUFFER_BINDING : GL.FRAMEBUFFER_BINDING)) return canvas.framebuffer();
  const target = reads ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER;
  if (gl.checkFramebufferStatus(target) !== GL.FRAMEBUFFER_COMPLETE) return undefined;

  const view = (point: number): View | undefined => {
    const get = (query: number) => gl.getFramebufferAttachmentParameter(target, point, query);
    if (point === GL.NONE || get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) === GL.NONE) return undefined;
    const surface = tracker.surfaces.get(get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
    if (!surface?.texture) return surface && { surface, level: 0, layer: 0 };
    const layer = surface.texture.target === GL.TEXTURE_CUBE_MAP
      ? splitFace(get(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE))[1]
      : surface.texture.target === GL.TEXTURE_2D ? 0 : get(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    return { surface, level: get(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), layer };
  };
  const hasDrawBuffers = purpose === 'draw' && (isWebGL2 || extensions.has('webgl_draw_buffers'));
  const points = hasDrawBuffers
    ? upTo(Math.min(gl.getParameter(GL.MAX_DRAW_BUFFERS), 16)).map(index => gl.getParameter(GL.DRAW_BUFFER0 + index))
    : [reads ? gl.getParameter(GL.READ_BUFFER) : GL.COLOR_ATTACHMENT0];
  const colors = points.map(view);
  colors.length = colors.findLastIndex(Boolean) + 1;
  // In WebGL 1 this is an attachment point of its own.
  const both = isWebGL2 ? undefined : view(GL.DEPTH_STENCIL_ATTACHMENT);
  return { isCanvas: false, colors, depth: both ?? view(GL.DEPTH_ATTACHMENT), stencil: both ?? view(GL.STENCIL_ATTACHMENT) };
}
