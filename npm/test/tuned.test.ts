// The whole way for an application: record it, tune it with the package's own command, and draw it with the script.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';

import { distance, launch, open, pixelsOf } from './browser';

/** It is far from those that are recorded, as after an hour. */
const LATE_FRAME = 5003;

const browser = await launch();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tuned-'));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

const original = await open(browser, 'lamp', ['dist/capture.js']);
const scene = await original.evaluate(async () => {
  glslCompileCapture?.start();
  for (const frame of [1, 2, 3, 4]) {
    show(frame);
    await null;
  }
  return [...((await glslCompileCapture?.stop()) ?? [])];
});
fs.writeFileSync(path.join(folder, 'app.scene'), Uint8Array.from(scene));
const command = [path.resolve('dist/command.js'), 'tune', 'app.scene', '--script', 'tuned.js', '--json', '-', '--samples', '4096'];
const report = JSON.parse(execFileSync(process.execPath, command, { cwd: folder, encoding: 'utf8', stdio: 'pipe' }));
const TUNED = path.join(folder, 'tuned.js');
const expected = await pixelsOf(original, LATE_FRAME);

const countsOf = (page: Page) => page.evaluate('glslCompileTuned');

/** A script that changes every source before the browser gets it. */
function rewriting(name: string, rewrite: string): string {
  fs.writeFileSync(path.join(folder, name), `{
    const { prototype } = WebGL2RenderingContext, { shaderSource } = prototype;
    prototype.shaderSource = function (shader, text) { shaderSource.call(this, shader, ${rewrite}); };
  }`);
  return path.join(folder, name);
}

test('the tuned application does less work at 16 bits, and keeps the picture that all mediump spoils', async () => {
  assert.ok(report.programs[0].work.after < 0.7, JSON.stringify(report.programs[0].work));
  const page = await open(browser, 'lamp', [TUNED]);
  assert.deepEqual(await countsOf(page), { tuned: 2, unknown: 0, failed: 0 });
  const error = distance(await pixelsOf(page, LATE_FRAME), expected);
  assert.ok(error > 0 && error <= 2, `the error is ${error}`);

  const mediump = await open(browser, 'lamp', [rewriting('mediump.js', 'text.replaceAll("highp", "mediump")')]);
  assert.ok(distance(await pixelsOf(mediump, LATE_FRAME), expected) > 50);
});

test('a program that was not recorded is counted, and left alone', async () => {
  const page = await open(browser, 'lamp', [TUNED, rewriting('other.js', 'text + " "')]);
  assert.deepEqual(await countsOf(page), { tuned: 0, unknown: 2, failed: 0 });
  assert.deepEqual(await pixelsOf(page, LATE_FRAME), expected);
});

test('a tuned program that does not link gives way to the original', async () => {
  const page = await open(browser, 'lamp', [rewriting('refuse.js', 'text.replace("mediump", "refused")'), TUNED]);
  assert.deepEqual(await countsOf(page), { tuned: 0, unknown: 0, failed: 2 });
  assert.deepEqual(await pixelsOf(page, LATE_FRAME), expected);
});

test('the three scripts stack', async () => {
  const page = await open(browser, 'lamp', ['dist/phone.js', TUNED, 'dist/capture.js']);
  assert.deepEqual(await countsOf(page), { tuned: 2, unknown: 0, failed: 0 });
  assert.ok(await page.evaluate(() => glslCompilePhone?.counts.missed === 0 && glslCompilePhone.counts.emulated >= 2));
  assert.ok(distance(await pixelsOf(page, LATE_FRAME), expected) <= 2);
});
