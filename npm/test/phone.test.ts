import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { distance, launch, open, pixelsOf } from './browser';

// SwiftShader computes at 32 bits as a desktop does, and Mesa at 16 as a phone does.
const [desktop, phone] = await Promise.all([launch('swiftshader'), launch()]);
after(() => Promise.all([desktop.close(), phone.close()]));

async function draw(browser: typeof desktop, precision: string, hasEmulator: boolean) {
  const warnings: string[] = [];
  const page = await open(browser, 'precision', hasEmulator ? ['dist/phone.js'] : [], async page => {
    page.on('console', message => warnings.push(message.text()));
    await page.evaluate(`var precision = '${precision}'`);
  });
  const pixels = await pixelsOf(page, 0);
  return { page, pixels, warnings, counts: await page.evaluate(() => globalThis.glslCompilePhone?.counts) };
}

test('an application that is all highp is unchanged', async () => {
  const { pixels, counts } = await draw(desktop, 'highp', true);
  assert.deepEqual(pixels, (await draw(desktop, 'highp', false)).pixels);
  assert.deepEqual(counts, { emulated: 0, exact: 4, missed: 0 });
});

test('a desktop draws mediump as a phone does, and warns', async () => {
  const expected = (await draw(phone, 'mediump', false)).pixels;
  assert.ok(distance((await draw(desktop, 'mediump', false)).pixels, expected) > 100);
  const { pixels, counts, warnings } = await draw(desktop, 'mediump', true);
  assert.ok(distance(pixels, expected) <= 1);
  assert.deepEqual(counts, { emulated: 1, exact: 3, missed: 0 });
  assert.match(warnings.join(), /warning\[fraction-loss\].*fract\(x \+ time\)/s);
});

test('the application reads back its own source and its own errors', async () => {
  const { page } = await draw(desktop, 'mediump', true);
  const sources = ['varying mediump vec4 v; void main() { gl_FragColor = v * v; }', 'void main() { gl_FragColor = tint; }'];
  const results = await page.evaluate(sources => sources.map(source => {
    const gl = document.createElement('canvas').getContext('webgl') as WebGLRenderingContext;
    const shader = gl.createShader(gl.FRAGMENT_SHADER) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    return [gl.getShaderSource(shader), gl.getShaderInfoLog(shader)?.includes('tint')];
  }), sources);
  assert.deepEqual(results, [[sources[0], false], [sources[1], true]]);
});

test('integers wrap, and the context reports a phone\'s precisions', async () => {
  const { page } = await draw(desktop, 'highp', true);
  const results = await page.evaluate(() => {
    const gl = document.createElement('canvas').getContext('webgl2') as WebGL2RenderingContext;
    for (const type of ['int', 'uint', 'ivec3', 'uvec2']) {
      const shader = gl.createShader(gl.FRAGMENT_SHADER) as WebGLShader;
      gl.shaderSource(shader, `#version 300 es\nuniform mediump ${type} a; out highp ${type} b; void main() { b = a * a; }`);
      gl.compileShader(shader);
    }
    const bits = [gl.MEDIUM_FLOAT, gl.HIGH_FLOAT].map(kind => gl.getShaderPrecisionFormat(gl.FRAGMENT_SHADER, kind)?.precision);
    return [glslCompilePhone?.counts.emulated, bits];
  });
  assert.deepEqual(results, [4, [10, 23]]);
});

test('the switch turns it off for the next load', async () => {
  const { page } = await draw(desktop, 'mediump', true);
  await Promise.all([page.waitForEvent('load'), page.getByLabel('As a phone').click()]);
  await page.addScriptTag({ path: 'dist/phone.js' });
  assert.equal(await page.evaluate(() => glslCompilePhone?.enabled), false);
});
