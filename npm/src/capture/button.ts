// A small button that records and saves.

import type { Options } from './session';

export interface Controls {
  start(options?: Options): void;
  stop(): Promise<Uint8Array>;
}

const STYLE = 'all: revert; position: fixed; right: 4px; bottom: 4px; z-index: 2147483647; font: 12px sans-serif';

function save(bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as BlobPart]));
  Object.assign(document.createElement('a'), { href, download: 'app.scene' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function addButton(controls: Controls): void {
  const button = Object.assign(document.createElement('button'), { type: 'button', textContent: 'Record scene' });
  button.style.cssText = STYLE;
  let isRecording = false;
  button.addEventListener('click', async event => {
    event.stopPropagation();
    isRecording = !isRecording;
    button.textContent = isRecording ? 'Save scene' : 'Record scene';
    try {
      // A frame each second leaves time to look around.
      if (isRecording) controls.start({ interval: 1000 });
      else save(await controls.stop());
    } catch (error) {
      isRecording = false;
      button.textContent = `Record scene (${error instanceof Error ? error.message : error})`;
    }
  });
  // Outside the body, it survives an application that replaces the body's children.
  document.documentElement.append(button);
}
