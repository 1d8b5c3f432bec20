(() => {
  const target = $$TARGET$$, plan = $$PLAN$$;
  const steps = $$STEPS$$, elevations = $$ELEVATIONS$$, zooms = $$ZOOMS$$;
  const hold = $$HOLD$$, lead = $$LEAD$$, scale = $$SCALE$$;
  if (typeof scene !== 'object' || typeof camera !== 'object' || typeof renderer !== 'object' || !scene?.isScene) {
    throw new Error('The orbit needs scene, camera and renderer. In the app: Object.assign(globalThis, { scene, camera, renderer })');
  }
  if (globalThis.clickcastOrbit?.running) throw new Error('An orbit is running already');
  const object = target ? scene.getObjectByName(target) : scene;
  if (!object) throw new Error(`The scene has no object called ${JSON.stringify(target)}`);

  let box;
  scene.updateMatrixWorld(true);
  object.traverseVisible(part => {
    // Skinned and instanced meshes have bounds of their own.
    const shape = part.computeBoundingBox ? part : part.geometry;
    if (!shape) return;
    shape.computeBoundingBox();
    const bounds = shape.boundingBox.clone().applyMatrix4(part.matrixWorld);
    box = box ? box.union(bounds) : bounds;
  });
  const radius = box?.max.distanceTo(box.min) / 2;
  if (!(radius > 0 && radius < Infinity)) throw new Error('The target has nothing visible to frame');
  const centre = box.getCenter(camera.position.clone());

  function place({ azimuth, elevation, zoom }) {
    const half = (radius * scale) / zoom;
    const slope = Math.tan((camera.fov * Math.PI) / 360) * Math.min(1, camera.aspect);
    const distance = camera.isOrthographicCamera ? radius * 2 : half / slope;
    camera.zoom = camera.isOrthographicCamera ? Math.min(camera.right - camera.left, camera.top - camera.bottom) / 2 / half : 1;
    camera.near = distance / 100;
    camera.far = Math.max(camera.far, distance + radius * 2);
    camera.position.setFromSphericalCoords(distance, ((90 - elevation) * Math.PI) / 180, (-azimuth * Math.PI) / 180).add(centre);
    camera.parent?.worldToLocal(camera.position);
    camera.up.set(0, 1, 0);
    camera.lookAt(centre);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld(true);
  }

  const sleep = seconds => new Promise(done => setTimeout(done, seconds * 1000));
  const views = zooms.flatMap(zoom => elevations.flatMap(elevation =>
    Array.from({ length: steps }, (_, step) => ({ azimuth: (360 * step) / steps, elevation, zoom }))));

  async function fly() {
    await sleep(lead);
    const began = performance.now(), { near, far, zoom } = camera, hook = scene.onBeforeRender;
    const [position, quaternion, up] = [camera.position, camera.quaternion, camera.up].map(value => value.clone());
    async function show(view) {
      // Placed before every render, so that the app's own controls cannot move it.
      scene.onBeforeRender = function (...given) {
        hook.apply(this, given);
        place(view);
      };
      renderer.render(scene, camera);
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    }
    function restore() {
      scene.onBeforeRender = hook;
      camera.position.copy(position);
      camera.quaternion.copy(quaternion);
      camera.up.copy(up);
      Object.assign(camera, { near, far, zoom }).updateProjectionMatrix();
      renderer.render(scene, camera);
    }
    try {
      // A glimpse of the first view signals the start in a video.
      await show(views[0]);
      await sleep(hold / 2);
      restore();
      await sleep(hold * 2);
      for (const [at, view] of views.entries()) {
        await show(view);
        console.log(`CLICKCAST_ORBIT view=${at + 1} t=${((performance.now() - began) / 1000).toFixed(3)} plan=${plan}`);
        await sleep(hold);
      }
    } finally {
      restore();
    }
    console.log('CLICKCAST_ORBIT done');
    return `Showed ${views.length} views`;
  }
  const flight = fly().finally(() => (flight.running = false));
  globalThis.clickcastOrbit = Object.assign(flight, { running: true });
  return 'The orbit has started';
})()
