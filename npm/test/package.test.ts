// The package as a user gets it: packed, and installed in an empty folder.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build, createLogger, createServer } from 'vite';

import type { Options } from '../src/vite';
import { launch } from './browser';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'package-')));
after(() => fs.rmSync(root, { recursive: true }));
const write = (name: string, text: string) => fs.writeFileSync(path.join(root, name), text);
const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: root, encoding: 'utf8', stdio: 'pipe' });

write('package.json', '{ "type": "module" }');
run('npm', 'install', '--offline', '--no-audit', run('npm', 'pack', '--silent', process.cwd()).trim());
write('plugin.js', 'export { default } from "glsl-compile/vite";');
const glslCompile: typeof import('../src/vite').default = (await import(pathToFileURL(path.join(root, 'plugin.js')).href)).default;

let builds = 0;

/** What the import of a shader gives, and the warnings. */
async function imported(name: string, options: Options = {}): Promise<{ text: string; warnings: string }> {
  write('main.js', `export { default } from './${name}';`);
  let warnings = '';
  const customLogger = { ...createLogger('silent'), warn: (text: string) => void (warnings += text) };
  const fileName = `bundle-${builds++}`;
  await build({ root, configFile: false, customLogger, plugins: [glslCompile(options)], build: { lib: { entry: 'main.js', formats: ['es'], fileName } } });
  return { text: (await import(pathToFileURL(path.join(root, 'dist', `${fileName}.js`)).href)).default, warnings };
}

write('clock.glsl', 'uniform float time; // range(time, 0, 3600)\n');
write('a.frag', 'precision mediump float;\n#include "clock.glsl"\nvarying vec2 uv;\nvoid main() { gl_FragColor = vec4(fract(uv.x + time)); }\n');
write('a.vert', 'attribute vec4 p;\nvarying vec2 uv;\nvoid main() { gl_Position = p; uv = p.xy; }\n');

test('an import gives the optimised shader, and shows its warnings', async () => {
  const { text, warnings } = await imported('a.frag');
  assert.match(text, /^#version 100\n.*uniform float time;.*varying highp vec2 uv;/s);
  assert.match(warnings, /fraction-loss/);
  assert.match((await imported('a.frag', { link: true })).text, /uniform highp float time;/);
});

test('an error stops the build at its place', async () => {
  write('wrong.frag', 'void main() {\n  gl_FragColor = tint;\n}\n');
  await assert.rejects(imported('wrong.frag'), /wrong\.frag:2:17.*`tint`/s);
});

test('the dev server shows warnings and errors in its overlay, and follows an included file', async context => {
  write('index.html', '<script type="module">import text from "./live.frag"; document.title = text.includes("highp float time");</script>');
  write('live.frag', fs.readFileSync(path.join(root, 'a.frag'), 'utf8').replace('clock.glsl', 'live.glsl'));
  write('live.glsl', 'uniform float time; // range(time, 0, 3600)\n');
  const server = await createServer({ root, configFile: false, logLevel: 'silent', plugins: [glslCompile()], server: { host: '127.0.0.1', port: 0 } });
  const browser = await launch('swiftshader');
  context.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto((await server.listen()).resolvedUrls?.local[0] ?? '');
  const shown = (hasText: RegExp) => page.locator('vite-error-overlay .window', { hasText }).waitFor();

  await shown(/warning: .*fraction-loss.*live\.frag:4.*fract\(uv\.x \+ time\)/s);
  write('live.glsl', 'uniform flat time;\n');
  await shown(/live\.glsl:1.*uniform flat time/s);
  write('live.glsl', 'uniform highp float time;\n');
  await page.waitForFunction('document.title === "true"');
  assert.equal(await page.locator('vite-error-overlay').count(), 0);
});

test('the library runs in a page that Vite has built', async context => {
  write('library.html', `<script type="module">
    import { load } from 'glsl-compile';
    const shaders = { 'a.frag': 'void main() { gl_FragColor = vec4(1); }', 'deep.vert': 'uniform vec4 v; void main() { gl_Position = v' + ' + v'.repeat(90000) + '; }' };
    const compiler = await load();
    const [plain, deep] = Object.entries(shaders).map(([name, text]) => compiler.compile('wgsl', { shaders: { [name]: text } }));
    document.title = [plain.code['a.frag'].includes('@fragment'), deep.messages[0].code];
  </script>`);
  await build({ root, configFile: false, logLevel: 'silent', build: { outDir: 'site', rollupOptions: { input: path.join(root, 'library.html') } } });
  const browser = await launch('swiftshader');
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.route('**/*', route => route.fulfill({ path: path.join(root, 'site', new URL(route.request().url()).pathname) }));
  await page.goto('http://localhost/library.html');
  await page.waitForFunction('document.title');
  assert.equal(await page.title(), 'true,limit');
});

test('a chunk for an engine is checked behind a prelude, and imported as it is', async () => {
  const chunk = 'void main() { gl_FragColor = tint; }\n';
  write('chunk.frag', chunk);
  write('engine.glsl', 'uniform mediump vec4 tint;\n');
  assert.equal((await imported('chunk.frag', { optimize: false, flags: ['--prelude', path.join(root, 'engine.glsl')] })).text, chunk);
});

test('npx tunes a shader, and the plugin applies the tuning', async () => {
  write('tint.frag', 'varying highp vec4 v;\nvoid main() { highp vec4 c = v * v; gl_FragColor = c * c * 0.5 + c * 0.25; }\n');
  assert.match(run('npx', '--offline', 'glsl-compile', 'tune', 'tint.frag', '--range=v=0..1', '--size=16', '--tuning=tint.json'), /^\+.*mediump/m);
  const count = ({ text }: { text: string }) => text.match(/highp vec4/g)?.length ?? 0;
  assert.ok(count(await imported('tint.frag', { tuning: () => path.join(root, 'tint.json') })) < count(await imported('tint.frag')));
});
