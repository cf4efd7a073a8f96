// A background, and an effect that shows only in frames 3 and 4.

import { Kit } from '../kit';

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl2', {});
  const background = kit.flat('main: color = vec4(uv, 1);');
  const spark = kit.flat('main: color = vec4(uv.yxz, 1);');
  return kit.page([frame => kit.fill(frame === 3 || frame === 4 ? spark : background)], () => undefined);
}
