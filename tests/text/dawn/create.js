// Reads a JSON list of jobs from standard input, and prints Dawn's error for each, or null. ../webgpu.py makes the jobs.

import process from 'node:process';
import { text } from 'node:stream/consumers';
import { create } from 'webgpu';

/**
 * @typedef {object} Job
 * @property {GPUFeatureName[]} features
 * @property {Record<string, string>} code WGSL, by stage.
 * @property {{ attributes: GPUVertexAttribute[], formats: (GPUTextureFormat | null)[] } | null} render
 */

const gpu = create(['backend=null']);

/** @type {Map<string, GPUDevice>} */
const devices = new Map();

/**
 * @param {GPUFeatureName[]} requiredFeatures
 * @returns {Promise<GPUDevice>}
 */
async function deviceWith(requiredFeatures) {
  const key = requiredFeatures.join();
  const device = devices.get(key) ?? (await (await gpu.requestAdapter())?.requestDevice({ requiredFeatures }));
  if (!device) {
    throw new Error('Dawn has no null adapter');
  }
  devices.set(key, device);
  return device;
}

/**
 * @param {Job} job
 * @returns {Promise<string | null>}
 */
async function errorOf({ features, code, render }) {
  const device = await deviceWith(features);
  device.pushErrorScope('validation');
  const modules = Object.fromEntries(
    Object.entries(code).map(([stage, wgsl]) => [stage, device.createShaderModule({ code: wgsl })]),
  );
  const moduleError = await device.popErrorScope();
  if (moduleError) {
    return `module: ${moduleError.message}`;
  }
  device.pushErrorScope('validation');
  if (render) {
    device.createRenderPipeline({
      layout: 'auto',
      vertex: { module: modules.vertex, buffers: [{ arrayStride: 16, attributes: render.attributes }] },
      fragment: { module: modules.fragment, targets: render.formats.map((format) => format && { format }) },
      depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
    });
  } else if (modules.compute) {
    device.createComputePipeline({ layout: 'auto', compute: { module: modules.compute } });
  }
  return (await device.popErrorScope())?.message ?? null;
}

/** @type {Job[]} */
const jobs = JSON.parse(await text(process.stdin));
const errors = [];
for (const job of jobs) {
  errors.push(await errorOf(job));
}
// Dawn would keep the process alive.
process.stdout.write(JSON.stringify(errors), () => process.exit(0));
