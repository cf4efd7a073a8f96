// Turns the calls on one context into the frames of a scene.
//
// A frame ends when the code that drew to the canvas returns to the browser, or awaits.

import { numberOf } from './formats';
import { boundFramebuffer, Canvas, type Framebuffer, type View } from './framebuffers';
import { type Context, GL } from './gl';
import { type Call, Inputs } from './inputs';
import { Reader } from './readback';
import type { Attachment, Command, Image, Scene, Size, Step, Target } from './scene';
import { drawState, finite, MODES, scissor, unrecorded } from './state';
import { hasLevel, Textures } from './textures';
import type { Tracker } from './tracker';

const MOST_VERTICES = { inInstance: 1 << 23, inDraw: 1 << 27 };

/** The values that a clear writes. Colours go by draw buffer. */
export interface Clear {
  color?: (buffer: number) => number[] | undefined;
  depth?: number;
  stencil?: number;
}

/** Two opposite corners. */
export type Corners = [number, number, number, number];

/** Which parts of a framebuffer are about to be replaced whole. */
interface Replaced {
  colors?: boolean[];
  depth?: boolean;
  stencil?: boolean;
}

function covers(box: number[] | undefined, view: View | undefined): boolean {
  const [width = 0, height = 0] = view?.surface.levels[view.level] ?? [];
  const [x = 0, y = 0, across = width, up = height] = box ?? [];
  return x <= 0 && y <= 0 && x + across >= width && y + up >= height;
}

export class Recorder {
  readonly textures: Textures;
  private readonly context: Context;
  private readonly reader: Reader;
  private readonly inputs: Inputs;
  private readonly canvas: Canvas;
  private steps: Step[] = [];
  /** The canvas's texture, once the present frame has used it. */
  private picture?: number;
  /** What the canvas showed at the end of the last frame. */
  private shown?: { texture: number; pixels: Uint8Array };

  constructor(private readonly scene: Scene, private readonly tracker: Tracker) {
    this.context = tracker.context;
    this.reader = new Reader(this.context);
    this.textures = new Textures(scene, this.context, this.reader, step => this.steps.push(scene.described(step)));
    this.inputs = new Inputs(scene, tracker, this.textures);
    this.canvas = new Canvas(this.context);
  }

  get hasUsedCanvas(): boolean {
    return this.picture !== undefined;
  }

  get hasSteps(): boolean {
    return this.steps.length > 0;
  }

  draw(call: Call): void {
    if (call.count > MOST_VERTICES.inInstance || call.count * call.instances > MOST_VERTICES.inDraw) {
      return void this.scene.leftOut.add('draws with too many vertices');
    }
    const framebuffer = this.drawFramebuffer();
    const mode = MODES.get(call.mode);
    const inputs = framebuffer && mode && call.count > 0 && call.instances > 0 && this.inputs.of(call);
    if (!inputs) return;
    const target = this.target(framebuffer, {});
    const { gl } = this.context;
    if (framebuffer.depth && gl.isEnabled(GL.DEPTH_TEST)) this.textures.read(framebuffer.depth.surface);
    unrecorded(this.context).forEach(what => this.scene.leftOut.add(what));
    const { count, first, instances, drawId } = call;
    this.addCommand(target, { draw: { mode, count, first, instances, draw_id: drawId, ...inputs, ...drawState(this.context) } });
  }

  clear(values: Clear): void {
    const framebuffer = this.drawFramebuffer();
    if (!framebuffer) return;
    const { gl } = this.context;
    const box = scissor(this.context);
    const colorMask: boolean[] = gl.getParameter(GL.COLOR_WRITEMASK);
    const stencilMask = gl.getParameter(GL.STENCIL_WRITEMASK) & 255;
    const colors = framebuffer.colors.map((_, buffer) => values.color?.(buffer) ?? null);
    const depth = values.depth !== undefined && gl.getParameter(GL.DEPTH_WRITEMASK) ? finite([values.depth])[0] : undefined;
    const stencil = values.stencil === undefined ? undefined : values.stencil & 255;
    const target = this.target(framebuffer, {
      colors: framebuffer.colors.map((view, buffer) => !!colors[buffer] && !colorMask.includes(false) && covers(box, view)),
      depth: depth !== undefined && covers(box, framebuffer.depth),
      stencil: stencil !== undefined && stencilMask === 255 && covers(box, framebuffer.stencil),
    });
    const scissorBox = [...framebuffer.colors, framebuffer.depth, framebuffer.stencil].every(view => covers(box, view)) ? undefined : box;
    this.addCommand(target, { clear: { colors, depth, stencil, scissor: scissorBox, color_mask: colorMask, stencil_mask: stencilMask } });
  }

  blit(fromCorners: Corners, toCorners: Corners, mask: number, filter: number): void {
    const [from, to] = [boundFramebuffer(this.tracker, this.canvas, 'read'), boundFramebuffer(this.tracker, this.canvas, 'draw')];
    if (!from || !to) return;
    if (from.isCanvas || to.isCanvas) this.useCanvas(false);
    const more = { filter: filter === GL.LINEAR ? 'linear' : 'nearest', scissor: scissor(this.context) };
    const copy = (source?: View, view?: View) => source && view && this.copy(source, view, fromCorners, toCorners, more);
    if (mask & GL.COLOR_BUFFER_BIT) to.colors.forEach(view => copy(from.colors[0], view));
    if (mask & GL.DEPTH_BUFFER_BIT) copy(from.depth, to.depth);
    if (mask & GL.STENCIL_BUFFER_BIT) copy(this.stencil(from), this.stencil(to));
  }

  /** For `copyTexSubImage2D` and its kin. */
  copyToTexture(to: View, [left, bottom]: [number, number], [x, y, width, height]: Corners): void {
    const from = boundFramebuffer(this.tracker, this.canvas, 'read');
    if (from?.isCanvas) this.useCanvas(false);
    if (!from?.colors[0] || !hasLevel(to.surface, to.level) || !(to.layer >= 0 && to.layer < (to.surface.levels[to.level]?.[2] ?? 0))) return;
    this.copy(from.colors[0], to, [x, y, x + width, y + height], [left, bottom, left + width, bottom + height], {});
  }

  /** For an upload of the canvas. It does nothing, and says so, unless the browser has made a plain copy of it all. */
  copyCanvas(to: View, [left, bottom]: [number, number], size: Size): boolean {
    const { gl } = this.context;
    const [width, height] = this.canvas.size;
    if (String(size) !== String([width, height, 1]) || !/^rgba?8$/.test(to.surface.format) || !hasLevel(to.surface, to.level)) return false;
    const convertsAlpha = gl.getContextAttributes()?.premultipliedAlpha !== gl.getParameter(GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL);
    if (convertsAlpha && this.reader.readCanvas(width, height).some((byte, at) => at % 4 === 3 && byte < 255)) return false;
    this.useCanvas(false);
    // An upload starts with the top row.
    const from: Corners = gl.getParameter(GL.UNPACK_FLIP_Y_WEBGL) ? [0, 0, width, height] : [0, height, width, 0];
    this.copy(this.canvas.framebuffer().colors[0], to, from, [left, bottom, left + width, bottom + height], {});
    return true;
  }

  /** A call is not recorded, and may have drawn to the framebuffer that is bound. */
  miss(): void {
    const framebuffer = this.drawFramebuffer();
    if (!framebuffer || framebuffer.isCanvas) return;
    for (const view of [...framebuffer.colors, framebuffer.depth]) if (view) this.textures.forget(view.surface);
  }

  /** Ends the frame with what the canvas shows. */
  endFrame(): void {
    const texture = this.useCanvas(false);
    const pixels = this.reader.readCanvas(...this.canvas.size);
    this.scene.frames.push({ steps: this.steps, picture: texture, recorded: this.image(pixels) });
    this.shown = { texture, pixels };
    this.steps = [];
    this.picture = undefined;
  }

  dispose(): void {
    this.reader.dispose();
    this.tracker.forgetFetched();
  }

  private drawFramebuffer(): Framebuffer | undefined {
    const { gl, isWebGL2 } = this.context;
    const framebuffer = isWebGL2 && gl.isEnabled(GL.RASTERIZER_DISCARD) ? undefined : boundFramebuffer(this.tracker, this.canvas, 'draw');
    return framebuffer && (framebuffer.colors.length || framebuffer.depth || framebuffer.stencil) ? framebuffer : undefined;
  }

  private stencil({ stencil }: Framebuffer): View | undefined {
    return stencil && { ...stencil, surface: this.textures.stencilOf(stencil.surface) };
  }

  private attach({ surface, level, layer }: View, isReplaced = false): Attachment {
    return { texture: this.textures.write(surface, isReplaced), level, layer };
  }

  private target(framebuffer: Framebuffer, replaced: Replaced): Target {
    if (framebuffer.isCanvas) this.useCanvas(!!replaced.colors?.[0]);
    const stencil = this.stencil(framebuffer);
    return {
      colors: framebuffer.colors.map((view, buffer) => (view ? this.attach(view, replaced.colors?.[buffer]) : null)),
      depth: framebuffer.depth && this.attach(framebuffer.depth, replaced.depth),
      stencil: stencil && this.attach(stencil, replaced.stencil),
    };
  }

  private addCommand(target: Target, command: Command): void {
    this.scene.described(command);
    const last = this.steps.at(-1);
    const isSame = last && 'pass' in last && JSON.stringify({ ...last.pass, commands: undefined }) === JSON.stringify(target);
    if (isSame) last.pass.commands.push(command);
    else this.steps.push({ pass: { ...this.scene.described(target), commands: [command] } });
  }

  private copy(from: View, to: View, fromCorners: Corners, toCorners: Corners, more: { scissor?: number[] }): void {
    // WebGL refuses such a copy.
    if (numberOf(from.surface.format) !== numberOf(to.surface.format)) return;
    const [left, bottom, right, top] = toCorners;
    const isReplaced = covers([left, bottom, right - left, top - bottom], to) && covers(more.scissor, to);
    const source = { texture: this.textures.read(from.surface), level: from.level, layer: from.layer };
    const copy = { from: source, to: this.attach(to, isReplaced), from_corners: fromCorners, to_corners: toCorners, ...more };
    this.steps.push(this.scene.described({ copy }));
  }

  private image(pixels: Uint8Array): Image {
    return { file: this.scene.addFile(pixels.length, () => pixels), format: 'rgba8' };
  }

  /** Gives the canvas's texture. At a frame's first use, the browser may have cleared the canvas since the last. */
  private useCanvas(isColorReplaced: boolean): number {
    const framebuffer = this.canvas.framebuffer();
    const { texture } = this.attach(framebuffer.colors[0], true);
    if (this.picture === texture) return texture;
    this.picture = texture;
    const shown = this.shown?.texture === texture ? this.shown.pixels : undefined;
    let isKept = !!shown && !!this.context.gl.getContextAttributes()?.preserveDrawingBuffer;
    if (!isColorReplaced) {
      const pixels = this.reader.readCanvas(...this.canvas.size);
      isKept = !!shown && pixels.every((byte, at) => byte === shown[at]);
      if (!isKept) this.steps.push({ upload: { texture, size: [...this.canvas.size, 1], image: this.image(pixels) } });
    }
    const stencil = this.stencil(framebuffer);
    if (!isKept && (framebuffer.depth || stencil)) {
      const target = { colors: [], depth: framebuffer.depth && this.attach(framebuffer.depth, true), stencil: stencil && this.attach(stencil, true) };
      this.addCommand(target, { clear: { depth: 1, stencil: 0 } });
    }
    return texture;
  }
}
