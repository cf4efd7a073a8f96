// The package's entry, for Node.

import { Compiler } from './compiler.js';
import { readModule } from './disk.js';

export * from './compiler.js';

export async function load(): Promise<Compiler> {
  return new Compiler(readModule());
}
