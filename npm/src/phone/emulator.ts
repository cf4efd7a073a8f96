// Turns the source of a shader into one that rounds as a phone does.

import type { Compiler } from '../compiler/compiler';
import { decode } from '../compiler/machine';

/** How the compiler writes the rounding of a float, and the wrapping of an integer. */
const ROUNDS = /\bround_half|>> (\w+\()?16u?\b/;

export class Emulator {
  private readonly known = new Map<string, string | undefined>();

  constructor(private readonly compiler: Compiler) {}

  /** It gives nothing if the shader has nothing to round, and throws if it cannot be compiled. Warnings go to the console once. */
  emulate(source: string, stage: 'vert' | 'frag', environment: 'webgl1' | 'webgl2'): string | undefined {
    const key = `${stage} ${environment} ${source}`;
    if (!this.known.has(key)) {
      const name = `shader-${this.known.size + 1}.${stage}`;
      const flags = ['--emulate-mediump', `--target-env=${environment}`, '-Wno-device-limit', '-o', '-'];
      const { status, stdout, stderr } = this.compiler.run([...flags, name], { [name]: source });
      if (status) throw new Error(stderr);
      if (stderr) console.warn(`glsl-compile: ${stderr.trim()}`);
      const emulated = decode(stdout);
      this.known.set(key, ROUNDS.test(emulated) ? emulated : undefined);
    }
    return this.known.get(key);
  }
}
