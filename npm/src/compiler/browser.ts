// The package's entry, for browsers and their bundlers.

import { Compiler } from './compiler.js';

export * from './compiler.js';

/** Fetches the compiler. `url` is that of `glsl-compile.wasm`, if it does not lie beside this script. */
export async function load(url: string | URL = new URL('./glsl-compile.wasm', import.meta.url)): Promise<Compiler> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${url}: ${response.status}`);
  return new Compiler(await WebAssembly.compile(await response.arrayBuffer()));
}
