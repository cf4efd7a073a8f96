// Records our own pages, and has `glsl-compile compare` draw them again. GLSL_COMPILE names that program.
// With KEEP_SCENES naming a folder, the scenes are saved there.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { strFromU8, unzipSync } from 'fflate';
import type { Page } from 'playwright-core';
import type { Options } from '../src/capture/session';
import { launch, open } from './browser';

const CAPTURE = ['dist/capture.js'];
const browser = await launch();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'capture-'));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

/** Draws some frames, recording them if capture.js is there. */
async function run(page: Page, options: Options = {}, frames = [1, 2]): Promise<{ pictures: string[]; scene: Uint8Array }> {
  const { pictures, scene } = await page.evaluate(async ({ options, frames }) => {
    const pictures = [];
    glslCompileCapture?.start(options);
    for (const frame of frames) {
      show(frame);
      pictures.push(document.querySelector('canvas')?.toDataURL() ?? '');
      await null;
    }
    return { pictures, scene: [...((await glslCompileCapture?.stop()) ?? [])] };
  }, { options, frames });
  return { pictures, scene: Uint8Array.from(scene) };
}

function describe(scene: Uint8Array): { programs: unknown[]; frames: { steps: object[] }[]; left_out: string[] } {
  return JSON.parse(strFromU8(unzipSync(scene)['scene.json'] ?? new Uint8Array()));
}

/** Checks that each frame is drawn as it was recorded, and gives what `compare` said. */
function replay(scene: Uint8Array, file: string): { frames: unknown[]; notes: string[] } {
  fs.writeFileSync(file, scene);
  const flags = ['compare', file, '--out-dir', folder, '--json', '-', '-w'];
  const results = JSON.parse(execFileSync(process.env.GLSL_COMPILE ?? 'glsl-compile', flags, { encoding: 'utf8' }));
  for (const { against_recording: { visibly_off, pixels } } of results.frames) {
    assert.ok(visibly_off <= pixels / 1000, `${visibly_off} of ${pixels} pixels are off`);
  }
  return results;
}

for (const name of ['webgl1', 'webgl2']) {
  test(`a ${name} page is unchanged by recording, and its scene draws what Mesa drew`, async () => {
    const plain = await open(browser, name, []);
    await plain.evaluate('var glslCompileCapture');
    const recorded = await run(await open(browser, name, CAPTURE));
    assert.deepEqual(recorded.pictures, (await run(plain)).pictures);
    const { frames, notes } = replay(recorded.scene, path.join(process.env.KEEP_SCENES ?? folder, `${name}.scene`));
    assert.deepEqual([frames.length, notes], [2, []]);
  });

  test(`a long ${name} recording keeps frames from all through it, with what the others drew`, async () => {
    const { scene } = await run(await open(browser, name, CAPTURE), { frames: 2 }, [1, 2, 3, 0, 1, 2, 3, 0, 1]);
    const { frames, notes } = replay(scene, path.join(folder, 'long.scene'));
    assert.deepEqual([frames.length, notes], [2, ['the recorder left out some frames, to keep at most 2']]);
  });
}

test('a recording keeps to its limits, and says what it left out', async () => {
  const page = await open(browser, 'webgl1', CAPTURE);
  const limited = async (options: Options) => describe((await run(page, options)).scene);
  const small = await limited({ bytes: 100_000 });
  assert.deepEqual([small.frames.length, small.left_out], [1, ['all that came after its limit of 100000 bytes']]);
  assert.equal((await limited({ interval: 60_000 })).frames.length, 1);
  await assert.rejects(limited({ bytes: 10 }), /no whole frame was recorded/);
});

test('a new program is recorded without waiting for the interval, or else its loss is told', async () => {
  const page = await open(browser, 'spark', CAPTURE);
  const outline = async (frames: number[]) => {
    const scene = describe((await run(page, { interval: 60_000 }, frames)).scene);
    return [scene.programs.length, scene.frames.length, scene.left_out];
  };
  assert.deepEqual(await outline([1, 2, 3, 4, 5, 4]), [2, 2, []]);
  assert.deepEqual(await outline([1, 3, 5]), [1, 2, ['programs that drew only between the frames that it kept']]);
});

test('an upload of the canvas itself is a copy, unless the browser converts its alpha', async () => {
  const { scene } = await run(await open(browser, 'mirror', CAPTURE));
  replay(scene, path.join(folder, 'mirror.scene'));
  assert.deepEqual(describe(scene).frames.map(({ steps }) => steps.filter(step => 'copy' in step).length), [2, 0]);
});

test('the button records and saves', async () => {
  const page = await open(browser, 'webgl1', CAPTURE);
  await page.getByText('Record scene').click();
  await page.evaluate(() => show(1));
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save scene').click()]);
  assert.equal(download.suggestedFilename(), 'app.scene');
  assert.equal(describe(fs.readFileSync(await download.path())).frames.length, 1);
});
