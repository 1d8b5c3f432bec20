// Runs a script in a real Blender window, on a display of its own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { NAME } from './proof.mjs';

const lacking = ['blender', 'Xvfb'].find(program => spawnSync(program, ['--help'], { stdio: 'ignore' }).error);
export const needsBlender = { skip: lacking && `${lacking} is not installed` };

// Paints the viewport's centre as proof.mjs describes, from the matrices that Blender draws with.
const SCENE = `import bpy, gpu, json, math, os
from gpu_extras.batch import batch_for_shader
from mathutils import Vector
bpy.context.preferences.view.show_splash = False
bpy.ops.mesh.primitive_monkey_add(location=(5, 2, 3))
monkey = bpy.context.object
monkey.name = os.environ["TARGET"]
area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
region, space = next(region for region in area.regions if region.type == "WINDOW"), area.spaces.active
draws = []

def paint():
    view = bpy.context.region_data
    away = view.view_matrix.inverted().translation - monkey.location
    zoom = monkey.dimensions.length / 2 * max(view.window_matrix[0][0], view.window_matrix[1][1]) * 1.3 / away.length
    azimuth, elevation = (math.atan2(-away.x, -away.y) / math.tau + 0.0001) % 1, math.degrees(math.asin(away.normalized().z))
    x, y = region.width / 2, region.height / 2
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", (azimuth, (elevation + 90) / 180, zoom * 80 / 255, 1))
    batch_for_shader(shader, "TRI_STRIP", {"pos": [(x + dx, y + dy, 0) for dx in (-40, 40) for dy in (-40, 40)]}).draw(shader)
    draws.append(True)
bpy.types.SpaceView3D.draw_handler_add(paint, (), "WINDOW", "POST_PIXEL")

def state():
    view = space.region_3d
    return [*view.view_location, *view.view_rotation, view.view_distance, view.view_perspective, space.clip_start, monkey.select_get()]

def session():
    while len(draws) < 2:
        area.tag_redraw()
        yield 0.1
    print("READY", json.dumps([region.x, bpy.context.window_manager.windows[0].height - region.y - region.height, region.width, region.height]), flush=True)
    while not os.path.exists("orbit.py"):
        yield 0.1
    before = state()
    try:
        exec(open("orbit.py", encoding="utf-8").read(), {})
        while bpy.app.timers.is_registered(bpy.app.driver_namespace["clickcast_orbit"]):
            yield 0.1
    finally:
        print("STATES", json.dumps([before, state()]), flush=True)
steps = session()
bpy.app.timers.register(lambda: next(steps, None))
`;

/** `fly` runs a script to its end, and gives Blender's view before and after. `roi` is the viewport's box. */
export async function openBlender(t, folder) {
  function start(program, args, options) {
    const child = spawn(program, args, { cwd: folder, stdio: ['pipe', 'pipe', 'inherit'], ...options });
    t.after(() => child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function line(pattern) {
      for (let next; !(next = await lines.next()).done;)
        if (pattern.test(next.value)) return pattern.exec(next.value)[1];
      throw new Error(`${program} ended before printing ${pattern}`);
    }
    return { child, line };
  }
  const display = `:${await start('Xvfb', ['-displayfd', '1', '-screen', '0', '960x600x24', '-nolisten', 'tcp']).line(/^(\d+)$/)}`;
  writeFileSync(join(folder, 'scene.py'), SCENE);
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, LANG: 'C.UTF-8', DISPLAY: display, TARGET: NAME };
  const blender = start(
    'blender',
    ['--factory-startup', '-noaudio', '--window-geometry', '0', '0', '960', '600', '--python', 'scene.py'],
    { env },
  );
  const roi = JSON.parse(await blender.line(/^READY (.*)/)).join();

  async function fly(script) {
    writeFileSync(join(folder, 'orbit.py'), script);
    const [before, after] = JSON.parse(await blender.line(/^STATES (.*)/));
    // Long enough to film the camera's return.
    await new Promise(done => setTimeout(done, 2000));
    return { before, after };
  }

  /** Films into `orbit.mp4` until the function that it gives is called. */
  async function film() {
    const grab = ['-f', 'x11grab', '-framerate', '15', '-draw_mouse', '0', '-i', display];
    const ffmpeg = start('ffmpeg', [
      '-v',
      'error',
      '-progress',
      '-',
      ...grab,
      '-preset',
      'ultrafast',
      '-pix_fmt',
      'yuv420p',
      'orbit.mp4',
    ]);
    await ffmpeg.line(/^frame=([1-9])/);
    return () => (ffmpeg.child.stdin.end('q'), once(ffmpeg.child, 'exit'));
  }
  return { display, roi, fly, film };
}
