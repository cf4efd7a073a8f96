#!/usr/bin/env node
// `npx glsl-compile`: the same program as the native one.

import { isMainThread, Worker, workerData } from 'node:worker_threads';

import { disk, portable, readModule } from './disk.js';
import { encode, execute, TooDeepError } from './machine.js';

/** Only a worker's stack can be chosen. This holds the deepest shader that the compiler's own limits allow. */
const STACK_MEGABYTES = 256;

if (isMainThread) {
  const options = { workerData: process.argv.slice(2).map(portable), resourceLimits: { stackSizeMb: STACK_MEGABYTES } };
  new Worker(new URL(import.meta.url), options).on('exit', status => (process.exitCode = status));
} else {
  try {
    process.exitCode = execute(readModule(), workerData, disk);
  } catch (error) {
    disk.stderr(encode(`error: ${(error as Error).message}\n`));
    process.exitCode = error instanceof TooDeepError ? 1 : 2;
  }
}
