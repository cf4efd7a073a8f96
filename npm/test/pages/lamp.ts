// A small application, all highp: a ball under a moving lamp, which 16 bits draw well, beside ripples on a clock, which they do not.

import { Kit } from '../kit';

export default function (canvas: HTMLCanvasElement): (frame: number) => void {
  const kit = new Kit(canvas, 'webgl2', {});
  const ball = kit.flat(`uniform vec4 lamp, tint; main:
    vec3 normal = normalize(vec3(uv.xy * 2.0 - 1.0, 0.8));
    float diffuse = max(dot(normal, normalize(lamp.xyz)), 0.0);
    vec3 lit = tint.rgb * (0.1 + diffuse) + 0.2 * diffuse * diffuse;
    color = vec4(lit / (lit + 0.5), 1);`);
  const ripples = kit.flat(`uniform float time; main:
    float wave = 0.5 + 0.5 * sin(9.0 * uv.x + time);
    color = vec4(mix(vec3(0.1, 0.2, 0.5), vec3(0.6, 0.9, 1.0), wave * wave) * (0.5 + 0.5 * uv.y), 1);`);
  return kit.page([
    frame => kit.fill(ball, { lamp: [Math.cos(frame), Math.sin(frame), 1, 0], tint: [0.9, 0.5, 0.2, 1] }),
    frame => kit.fill(ripples, { time: [0.7 * frame] }),
  ], () => undefined);
}
