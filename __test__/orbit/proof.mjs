// Scenes whose picture proves which view it is: its centre has a colour made from where the camera really stands.
// Needs: ffmpeg
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { decode } from '../support/evidence.mjs';
import { serve } from '../support/site.mjs';

/** It would end a string, a comment or a placeholder in each script's language. */
export const NAME = 'Robo "x\'); ]] `${boom}` $$HOLD$$ \\n\n</script> é 🤖';

/** Red is the azimuth, green the elevation, and blue the zoom. */
export const colourOf = ({ azimuth, elevation, zoom }) => [
  (azimuth / 360) * 255,
  ((elevation + 90) / 180) * 255,
  zoom * 80,
];

export function viewsOf({
  azimuth_steps: steps = 8,
  elevations = [-30, 0, 30, 60, 89],
  zoom_levels: zooms = [1, 2.5],
}) {
  const turn = Array.from({ length: steps }, (_, step) => (360 * step) / steps);
  return zooms.flatMap(zoom => elevations.flatMap(elevation => turn.map(azimuth => ({ azimuth, elevation, zoom }))));
}

// The app's loop puts its camera back on every frame, as controls do. With ?round, the azimuth cannot be seen.
const PAGE = `<style>body { margin: 0 } canvas { display: block }</style><script type="module">
import * as THREE from '/three.module.js';
const round = location.search.includes('round'), centre = new THREE.Vector3(5, 2, -3);
const renderer = new THREE.WebGLRenderer(), scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight, 0.1, 100);
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
scene.background = new THREE.Color('#dde');
const body = new THREE.Mesh(new THREE.SphereGeometry(0.7, 32, 16), new THREE.ShaderMaterial({ fragmentShader: \`void main() {
  vec3 away = cameraPosition - vec3(5., 2., -3.);
  float azimuth = fract(atan(1e-4 - away.x, away.z) / radians(360.) + 1.0001), elevation = degrees(asin(normalize(away).y));
  float zoom = sqrt(3.) / tan(radians(25.)) * 1.3 / length(away);
  gl_FragColor = vec4(\${round ? '0.' : 'azimuth'}, (elevation + 90.) / 180., zoom * 80. / 255., 1.);
}\`, vertexShader: 'void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.); }' }));
const part = (size, color, ...at) => {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(size, size, size), new THREE.MeshBasicMaterial({ color }));
  mesh.position.set(...at);
  body.add(mesh);
  return mesh;
};
part(2, 'white', 0, 0, 0).material.visible = false;
if (!round) part(0.25, 'black', 0.3, -0.6, 0.6);
const hand = round ? {} : part(0.28, 'orange', -0.75, -0.25, 0.3);
body.name = ${JSON.stringify(NAME).replaceAll('<', '\\u003c')};
body.position.copy(centre);
scene.add(body);
camera.position.set(9, 4, 6);
renderer.setAnimationLoop(time => {
  hand.rotation?.set(0, time / 300, time / 500);
  camera.lookAt(0, 0, 0);
  renderer.render(scene, camera);
});
Object.assign(globalThis, { scene, camera, renderer });
</script>`;

export function serveScene(t) {
  const file = name => readFileSync(new URL(name, import.meta.resolve('three')), 'utf8');
  return serve(t, { '/': PAGE, '/three.module.js': file('three.module.js'), '/three.core.js': file('three.core.js') });
}

export async function scriptFor({ client }, settings) {
  const { content, isError } = await client.callTool({ name: 'orbit_plan', arguments: settings });
  if (isError) throw new Error(content[0].text);
  return { plan: /plan="(.*)"/.exec(content[0].text)[1], script: content[1].text };
}

/** Runs a three.js script to its end, and gives what it ended with. */
export async function flyInPage({ call }, script) {
  const started = await call('evaluate', { js: script });
  if (started.isError) throw new Error(started.text);
  const ending = 'Promise.race([clickcastOrbit.catch(String), new Promise(done => setTimeout(done, 2000, "flying"))])';
  for (;;) {
    const { text } = await call('evaluate', { js: ending });
    if (!text.includes('flying')) return text;
  }
}

/** The colour at the centre of each pictured cell of a reply's sheets, by the view's number. */
export function readSheets({ text, images }) {
  const [GAP, BAR, colours] = [4, 24, new Map()];
  for (const [sheet, [, first, last, crop, times]] of [
    ...text.matchAll(/^Views (\d+)-(\d+)(, CROP \S+)?, at seconds: (.*)/gm),
  ].entries()) {
    const { width, height } = decode(images[sheet]);
    const rgb = execFileSync('ffmpeg', ['-v', 'error', '-i', '-', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'], {
      input: images[sheet],
      maxBuffer: 1 << 28,
    });
    const top = crop ? BAR + GAP : GAP;
    const [across, down] = [(width - GAP) / 4, (height - top) / Math.ceil((last - first + 1) / 4)];
    for (const [, number] of times.matchAll(/(\d+)=/g)) {
      const cell = number - first;
      const x = Math.round(((cell % 4) + 0.5) * across + GAP / 2);
      const y = Math.round(top + (Math.floor(cell / 4) + 0.5) * down + (BAR - GAP) / 2);
      // The median of a patch, since JPEG spoils single pixels.
      const patch = Array.from({ length: 169 }, (_, at) => (y - 6 + Math.floor(at / 13)) * width + x - 6 + (at % 13));
      const median = channel => patch.map(pixel => rgb[pixel * 3 + channel]).toSorted((a, b) => a - b)[84];
      colours.set(Number(number), [0, 1, 2].map(median));
    }
  }
  return colours;
}

/** The numbers of the views whose cell shows that view, and of those whose cell shows another. */
export function judge(reply, views) {
  const verdict = { right: [], wrong: [] };
  for (const [number, seen] of readSheets(reply)) {
    const isRight = colourOf(views[number - 1]).every((level, channel) => Math.abs(level - seen[channel]) < 13);
    verdict[isRight ? 'right' : 'wrong'].push(number);
  }
  return verdict;
}
