// Two tiles: a clock that has run for an hour, at the precision in the page's `precision`, and a matrix at highp.

import { Kit } from '../kit';

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl2', {});
  const { precision } = globalThis as unknown as { precision: string };
  const clock = kit.flat(`uniform ${precision} float time; main: ${precision} float x = uv.x; color = vec4(vec3(fract(x + time)), 1);`);
  const matrix = kit.flat('main: color = vec4(mat3(uv, uv.yzx, uv * uv) * uv, 1);');
  return kit.page([() => kit.fill(clock, { time: [3600.3] }), () => kit.fill(matrix)], () => undefined);
}
