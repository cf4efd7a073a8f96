// The types of the imports that the Vite plugin gives.

declare module '*.vert' {
  const text: string;
  export default text;
}

declare module '*.frag' {
  const text: string;
  export default text;
}

declare module '*.vert.glsl' {
  const text: string;
  export default text;
}

declare module '*.frag.glsl' {
  const text: string;
  export default text;
}
