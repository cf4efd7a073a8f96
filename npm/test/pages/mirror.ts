// An application that uploads its own canvas, both ways up, and draws with that. Frame 2 is translucent.

import { Kit, type Tile } from '../kit';

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl2', {});
  const { gl } = kit;
  const ramp = kit.flat('uniform float alpha; main: color = alpha * vec4(uv, 1);');
  const show = kit.flat('uniform sampler2D image; main: color = vec4(texture(image, uv.xy).rgb, 1);');
  kit.texture();
  const mirror = (isFlipped: boolean): Tile => () => {
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, isFlipped);
    if (isFlipped) gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
    else gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
    kit.fill(show);
  };
  return kit.page([frame => kit.fill(ramp, { alpha: [frame === 2 ? 0.5 : 1] }), mirror(false), mirror(true)], () => {
    gl.clearColor(0, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  });
}
