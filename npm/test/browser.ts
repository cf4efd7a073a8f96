// Chromium on Mesa's llvmpipe or on SwiftShader, with pages that the test serves itself.

import { execFileSync } from 'node:child_process';
import { type Browser, chromium, type Page } from 'playwright-core';

/** What a test page's `show` is, once the page is open. */
declare global {
  var show: (frame: number) => void;
}

export function launch(renderer: 'gles-egl' | 'swiftshader' = 'gles-egl'): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    env: { ...process.env, EGL_PLATFORM: 'surfaceless', GALLIUM_DRIVER: 'llvmpipe' },
    args: [
      '--disable-background-networking', '--disable-quic', '--ignore-gpu-blocklist', '--enable-gpu', '--disable-gpu-watchdog',
      '--use-gl=angle', `--use-angle=${renderer}`,
    ],
  });
}

/** Loads some scripts, runs `prepare`, and then loads one of `test/pages`, which draws its frame 0. */
export async function open(browser: Browser, name: string, scripts: string[], prepare?: (page: Page) => Promise<void>): Promise<Page> {
  const page = await browser.newPage();
  // The browser gets every file from here, and never from a network.
  await page.route('**/*', route => {
    const path = new URL(route.request().url()).pathname;
    return path === '/' ? route.fulfill({ contentType: 'text/html', body: '<canvas></canvas>' }) : route.fulfill({ path: `build${path}` });
  });
  await page.goto('http://localhost/');
  for (const path of scripts) await page.addScriptTag({ path });
  await prepare?.(page);
  await page.evaluate(`import('/pages/${name}.js').then(it => (globalThis.show = it.default(document.querySelector('canvas')))(0))`);
  return page;
}

/** Draws a frame, and gives the bytes of its pixels. */
export const pixelsOf = (page: Page, frame: number): Promise<number[]> => page.evaluate(frame => {
  show(frame);
  const gl = document.querySelector('canvas')?.getContext('webgl2') as WebGL2RenderingContext;
  const bytes = new Uint8Array(4 * gl.drawingBufferWidth * gl.drawingBufferHeight);
  gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return [...bytes];
}, frame);

/** The largest difference between two pictures, out of 255. */
export const distance = (a: number[], b: number[]): number => Math.max(...a.map((byte, at) => Math.abs(byte - (b[at] ?? NaN))));
