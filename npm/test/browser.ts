// Chromium on Mesa's llvmpipe, with pages that the test serves itself.

import { execFileSync } from 'node:child_process';
import { type Browser, chromium, type Page } from 'playwright-core';

/** What a test page's `show` is, once the page is open. */
declare global {
  var show: (frame: number) => void;
}

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    env: { ...process.env, EGL_PLATFORM: 'surfaceless', GALLIUM_DRIVER: 'llvmpipe' },
    args: [
      '--disable-background-networking', '--disable-quic', '--ignore-gpu-blocklist', '--enable-gpu', '--disable-gpu-watchdog',
      '--use-gl=angle', '--use-angle=gles-egl',
    ],
  });
}

/** Loads some scripts, and then one of `test/pages`, which draws its frame 0. */
export async function open(browser: Browser, name: string, scripts: string[]): Promise<Page> {
  const page = await browser.newPage();
  // The browser gets every file from here, and never from a network.
  await page.route('**/*', route => {
    const path = new URL(route.request().url()).pathname;
    return path === '/' ? route.fulfill({ contentType: 'text/html', body: '<canvas></canvas>' }) : route.fulfill({ path: `build${path}` });
  });
  await page.goto('http://localhost/');
  for (const path of scripts) await page.addScriptTag({ path });
  await page.evaluate(`import('/pages/${name}.js').then(it => (globalThis.show = it.default(document.querySelector('canvas')))(0))`);
  return page;
}
