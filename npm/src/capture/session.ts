// One recording, from `start` to `stop`: which frames it takes, and what it does when it is full.

import { cached, GL } from './gl';
import type { Call } from './inputs';
import { Recorder } from './recorder';
import { Full, Scene } from './scene';
import type { Textures } from './textures';
import type { Sources, Tracker } from './tracker';

export interface Options {
  /** The most frames to keep; by default 16. Those of a longer recording are spread over it. */
  frames?: number;
  /** The least milliseconds from the end of one frame that is kept to the start of the next; by default 0. */
  interval?: number;
  /** The most bytes to keep, before compression; by default 512 MiB. */
  bytes?: number;
}

interface Track {
  recorder: Recorder;
  /** When it may take another frame. */
  resumesAt: number;
  /** How many frames it must first pass over. */
  framesToSkip: number;
  /** Whether the code that is now running is being recorded; undefined until it first draws. */
  isRecording?: boolean;
}

export class Session {
  private readonly scene: Scene;
  private readonly tracks = new Map<Tracker, Track>();
  private readonly options: Required<Options>;
  /** The programs that have drawn in a frame that was passed over. */
  private readonly passedOver = new Set<Sources>();
  /** One frame in so many is taken. */
  private stride = 1;
  private isOver = false;

  constructor({ frames = 16, interval = 0, bytes = 512 << 20 }: Options) {
    this.options = { frames, interval, bytes };
    this.scene = new Scene(bytes);
  }

  get frameCount(): number {
    return this.scene.frames.length;
  }

  /** The scene's copies of a context's textures, if it has any. */
  textures(tracker: Tracker): Textures | undefined {
    return this.tracks.get(tracker)?.recorder.textures;
  }

  /** Has `work` record some work of the GPU, unless its frame is being passed over. Says whether it was called. */
  record(tracker: Tracker, work: (recorder: Recorder) => void): boolean {
    if (this.isOver || tracker.context.gl.isContextLost()) return false;
    const track = cached(this.tracks, tracker, (): Track => ({ recorder: new Recorder(this.scene, tracker), resumesAt: 0, framesToSkip: 0 }));
    if (track.isRecording === undefined) {
      track.isRecording = performance.now() >= track.resumesAt && track.framesToSkip-- <= 0;
      queueMicrotask(() => this.settle(track));
    }
    this.attempt(() => (track.isRecording ? work(track.recorder) : track.recorder.miss()));
    return track.isRecording;
  }

  /** If the draw is passed over and its program is new, the very next frame is taken: an effect may not last. */
  draw(tracker: Tracker, call: Call): void {
    if (this.record(tracker, recorder => recorder.draw(call)) || this.isOver || !(call.count > 0 && call.instances > 0)) return;
    const track = this.tracks.get(tracker);
    const sources = tracker.programs.get(tracker.context.gl.getParameter(GL.CURRENT_PROGRAM));
    if (!track || !sources || this.passedOver.has(sources)) return;
    this.passedOver.add(sources);
    if (!this.scene.hasProgram(sources)) Object.assign(track, { resumesAt: 0, framesToSkip: 0 });
  }

  leaveOut(what: string): void {
    this.scene.leftOut.add(what);
  }

  /** The bytes of the scene's file. */
  finish(): Uint8Array {
    for (const track of this.tracks.values()) {
      this.settle(track);
      // An application may draw only to textures.
      if (!this.frameCount && !this.isOver && track.recorder.hasSteps) this.attempt(() => track.recorder.endFrame());
      track.recorder.dispose();
    }
    this.isOver = true;
    if ([...this.passedOver].some(it => !this.scene.hasProgram(it))) this.leaveOut('programs that drew only between the frames that it kept');
    const leftOut = [...this.scene.leftOut].join('; ');
    if (!this.frameCount) throw new Error(leftOut ? `no whole frame was recorded: it left out ${leftOut}` : 'nothing was drawn while recording');
    if (leftOut) console.info(`glsl-compile: the scene leaves out ${leftOut}`);
    return this.scene.toArchive();
  }

  /** The application's code has returned. */
  private settle(track: Track): void {
    track.isRecording = undefined;
    if (this.isOver || !track.recorder.hasUsedCanvas) return;
    this.attempt(() => track.recorder.endFrame());
    if (this.frameCount > Math.max(1, this.options.frames)) {
      this.scene.thin();
      this.stride *= 2;
      this.leaveOut(`some frames, to keep at most ${this.options.frames}`);
    }
    track.resumesAt = performance.now() + this.options.interval;
    track.framesToSkip = this.stride - 1;
  }

  /** No failure reaches the application. The frames that are whole stay good. */
  private attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.end(error instanceof Full ? `all that came after its limit of ${error.message}` : `all that came after a fault (${error})`);
    }
  }

  private end(what: string): void {
    if (!this.isOver) this.leaveOut(what);
    this.isOver = true;
  }
}
