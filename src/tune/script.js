// Written by `glsl-compile tune`. Load it before the application: it links each WebGL program that it knows with tuned
// shaders, and leaves all others alone. `glslCompileTuned` counts them.

/**
 * @typedef {[start: number, end: number, text: string]} Splice
 * @typedef {WebGLRenderingContext | WebGL2RenderingContext} Context
 */
(/** @param {Record<string, [vertex: Splice[], fragment: Splice[]] | undefined>} programs */ programs => {
  const counts = { tuned: 0, unknown: 0, failed: 0 };
  Object.assign(globalThis, { glslCompileTuned: counts });

  /**
   * The length of a source, and its FNV-1a hash.
   * @param {string} text
   */
  function fingerprint(text) {
    let hash = 0x811c9dc5;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    return `${String(text.length)}:${String(hash >>> 0)}`;
  }

  /**
   * @param {string} text
   * @param {Splice[]} splices In order.
   */
  function edited(text, splices) {
    return splices.reduceRight((text, [start, end, replacement]) => text.slice(0, start) + replacement + text.slice(end), text);
  }

  /** @param {Context} prototype */
  function wrap(prototype) {
    // Whatever wraps these later does not see the shaders that are made here.
    /** @type {Context} */
    const found = Object.create(null, Object.getOwnPropertyDescriptors(prototype));

    /**
     * @param {Context} gl
     * @param {WebGLProgram} program
     * @param {WebGLShader[]} leaving
     * @param {WebGLShader[]} coming
     */
    function swap(gl, program, leaving, coming) {
      for (const shader of leaving) found.detachShader.call(gl, program, shader);
      for (const shader of coming) found.attachShader.call(gl, program, shader);
    }

    /**
     * Says whether it has linked the program with tuned shaders.
     * @param {Context} gl
     * @param {WebGLProgram} program
     */
    function linkTuned(gl, program) {
      const stages = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER];
      const attached = found.getAttachedShaders.call(gl, program) ?? [];
      const originals = stages.flatMap(stage => attached.filter(it => found.getShaderParameter.call(gl, it, gl.SHADER_TYPE) === stage));
      const sources = originals.map(shader => found.getShaderSource.call(gl, shader) ?? '');
      const splices = programs[sources.map(fingerprint).join(' ')];
      if (!splices) {
        counts.unknown++;
        return false;
      }
      const tuned = stages.flatMap((stage, index) => {
        const shader = found.createShader.call(gl, stage);
        if (!shader) return [];
        found.shaderSource.call(gl, shader, edited(sources[index] ?? '', splices[index] ?? []));
        found.compileShader.call(gl, shader);
        return [shader];
      });
      // A shader that the application has already deleted lives only while some program has it.
      const keeper = found.createProgram.call(gl);
      swap(gl, keeper, [], originals);
      swap(gl, program, originals, tuned);
      found.linkProgram.call(gl, program);
      const isLinked = Boolean(found.getProgramParameter.call(gl, program, gl.LINK_STATUS));
      swap(gl, program, tuned, originals);
      found.deleteProgram.call(gl, keeper);
      for (const shader of tuned) found.deleteShader.call(gl, shader);
      counts[isLinked ? 'tuned' : 'failed']++;
      return isLinked;
    }

    /**
     * @this {Context}
     * @param {WebGLProgram} program
     */
    prototype.linkProgram = function (program) {
      if (!linkTuned(this, program)) found.linkProgram.call(this, program);
    };
  }

  if (typeof WebGLRenderingContext !== 'undefined') wrap(WebGLRenderingContext.prototype);
  if (typeof WebGL2RenderingContext !== 'undefined') wrap(WebGL2RenderingContext.prototype);
})({ /* PROGRAMS */ });
