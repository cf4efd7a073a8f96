// Calling WebGL from beneath the recorder's own hooks.

export const GL = WebGL2RenderingContext;

/** The name of one of WebGL's constants. */
export type Constant = { [K in keyof typeof GL]: (typeof GL)[K] extends number ? K : never }[keyof typeof GL];

/** The scene format spells a constant as WebGL does, but in lower case. */
export function spellings(...names: Constant[]): Map<number, string> {
  return new Map(names.map(name => [GL[name], name.toLowerCase()]));
}

/** One canvas's context. */
export interface Context {
  /** Its methods as they were before the recorder wrapped them. A WebGL 1 context has only some. */
  readonly gl: WebGL2RenderingContext;
  /** The object that the application holds. */
  readonly real: WebGLRenderingContextBase;
  readonly isWebGL2: boolean;
  /** Those that the application has asked for. Asking for another could change what it draws. */
  readonly extensions: Set<string>;
}

/** The binding point of each kind of texture, and the query for what is bound there. */
export const TEXTURE_BINDINGS = new Map<number, number>([
  [GL.TEXTURE_2D, GL.TEXTURE_BINDING_2D],
  [GL.TEXTURE_CUBE_MAP, GL.TEXTURE_BINDING_CUBE_MAP],
  [GL.TEXTURE_3D, GL.TEXTURE_BINDING_3D],
  [GL.TEXTURE_2D_ARRAY, GL.TEXTURE_BINDING_2D_ARRAY],
]);

export function boundTexture({ gl }: Context, target: number): WebGLTexture | null {
  const query = TEXTURE_BINDINGS.get(target);
  return query === undefined ? null : gl.getParameter(query);
}

/** Changes a piece of state through `set`, which is later called again with the `old` value. */
export type Change = <T>(set: (value: T) => void, old: T, value: T) => void;

/** Runs `work`, and then undoes its changes, the last first. */
export function borrowing<R>(work: (change: Change) => R): R {
  const undos: (() => void)[] = [];
  try {
    return work((set, old, value) => {
      undos.push(() => set(old));
      set(value);
    });
  } finally {
    undos.reverse().forEach(undo => undo());
  }
}

/** Gets a value from a map, making it the first time. */
export function cached<K, V>(map: { get(key: K): V | undefined; set(key: K, value: V): unknown }, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}
