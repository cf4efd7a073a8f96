// phone.js: draws a WebGL application as a phone would, on any GPU. It must be loaded before the application.

import { gunzipSync } from 'fflate';

import packed from '../../build/glsl-compile.wasm.gz';
import { Compiler } from '../compiler/compiler';
import { Emulator } from './emulator';
import { addSwitch, isSwitchedOn } from './switch';

interface Phone {
  /** It is rejected if the page may not run WebAssembly. An application need not wait for it. */
  ready: Promise<void>;
  /** It holds for the shaders that are compiled from now on. */
  enabled: boolean;
  /** How many shaders now round, how many had nothing to round, and how many had to be left as they are. */
  counts: { emulated: number; exact: number; missed: number };
}

declare global {
  var glslCompilePhone: Phone | undefined;
}

/** What `getShaderPrecisionFormat` says of a 16-bit float and of a 16-bit integer. */
const HALF: WebGLShaderPrecisionFormat = { rangeMin: 15, rangeMax: 15, precision: 10 };
const SHORT: WebGLShaderPrecisionFormat = { rangeMin: 15, rangeMax: 14, precision: 0 };

let emulator: Emulator | undefined;

/** It awaits nothing, so that the emulator is there for the very next script. */
async function start(): Promise<void> {
  emulator = new Emulator(new Compiler(new WebAssembly.Module(gunzipSync(packed) as Uint8Array<ArrayBuffer>)));
}

/** Wraps the prototype as it is found, so that other tools may lie above or below. */
function install(phone: Phone, prototype: WebGLRenderingContextBase, environment: 'webgl1' | 'webgl2'): void {
  const { compileShader, getShaderInfoLog, getShaderParameter, getShaderPrecisionFormat, getShaderSource, shaderSource } = prototype;

  function recompile(gl: WebGLRenderingContextBase, shader: WebGLShader): 'emulated' | 'exact' {
    if (!emulator) throw new Error('the compiler did not start; `glslCompilePhone.ready` has the reason');
    const source = getShaderSource.call(gl, shader) ?? '';
    const stage = getShaderParameter.call(gl, shader, gl.SHADER_TYPE) === gl.VERTEX_SHADER ? 'vert' : 'frag';
    const emulated = emulator.emulate(source, stage, environment);
    if (emulated === undefined) return 'exact';
    shaderSource.call(gl, shader, emulated);
    compileShader.call(gl, shader);
    const refusal = getShaderParameter.call(gl, shader, gl.COMPILE_STATUS) ? undefined : getShaderInfoLog.call(gl, shader);
    // A new source changes nothing until the next compile, and the application reads back what it wrote.
    shaderSource.call(gl, shader, source);
    if (refusal === undefined) return 'emulated';
    compileShader.call(gl, shader);
    throw new Error(`${refusal}`);
  }

  prototype.compileShader = function (shader) {
    // The application's own errors must reach it as they are.
    compileShader.call(this, shader);
    if (!phone.enabled || !getShaderParameter.call(this, shader, this.COMPILE_STATUS)) return;
    try {
      phone.counts[recompile(this, shader)]++;
    } catch (error) {
      phone.counts.missed++;
      console.warn(`glsl-compile: a shader is not drawn as a phone would draw it: ${(error as Error).message}`);
    }
  };

  // An engine may choose its precisions by this.
  prototype.getShaderPrecisionFormat = function (stage, kind) {
    const own = getShaderPrecisionFormat.call(this, stage, kind);
    if (!own || !phone.enabled || kind === this.HIGH_FLOAT || kind === this.HIGH_INT) return own;
    return { ...(own.precision ? HALF : SHORT) };
  };
}

if (!globalThis.glslCompilePhone) {
  const phone: Phone = { ready: start(), enabled: isSwitchedOn(), counts: { emulated: 0, exact: 0, missed: 0 } };
  globalThis.glslCompilePhone = phone;
  if ('glslCompileTuned' in globalThis) console.warn('glsl-compile: phone.js cannot see the tuned shaders unless it is loaded before their script');
  install(phone, WebGLRenderingContext.prototype, 'webgl1');
  install(phone, WebGL2RenderingContext.prototype, 'webgl2');
  // A worker has no document.
  if (typeof document !== 'undefined' && document.currentScript?.dataset.switch !== 'no') {
    if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', addSwitch);
    else addSwitch();
  }
}
