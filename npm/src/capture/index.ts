// capture.js: records the draws of a WebGL application into a scene. It must be loaded before the application.

import { addButton, type Controls } from './button';
import { current, install } from './hooks';
import { Session } from './session';

declare global {
  var glslCompileCapture: Controls | undefined;
}

const controls: Controls = {
  start(options = {}) {
    if (current.session) throw new Error('a recording is already under way');
    current.session = new Session(options);
  },

  async stop() {
    const { session } = current;
    if (!session) throw new Error('no recording is under way');
    current.session = undefined;
    return session.finish();
  },
};

if (!globalThis.glslCompileCapture) {
  globalThis.glslCompileCapture = controls;
  install(WebGLRenderingContext.prototype, false);
  install(WebGL2RenderingContext.prototype, true);
  // A worker has no document.
  if (typeof document !== 'undefined' && document.currentScript?.dataset.button !== 'no') {
    if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', () => addButton(controls));
    else addButton(controls);
  }
}
