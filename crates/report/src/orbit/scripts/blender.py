import math
import time

import bpy
from mathutils import Euler, Vector

TARGET, PLAN, LOG = $$TARGET$$, $$PLAN$$, $$LOG$$
STEPS, ELEVATIONS, ZOOMS = $$STEPS$$, $$ELEVATIONS$$, $$ZOOMS$$
HOLD, LEAD, SCALE = $$HOLD$$, $$LEAD$$, $$SCALE$$
SHAPES = {"MESH", "CURVE", "CURVES", "SURFACE", "META", "FONT", "VOLUME", "POINTCLOUD", "GPENCIL", "GREASEPENCIL"}


def say(words):
    print("CLICKCAST_ORBIT " + words, flush=True)
    if LOG:
        with open(LOG, "a", encoding="utf-8") as log:
            log.write("CLICKCAST_ORBIT " + words + "\n")


def bounds(layer):
    if TARGET and TARGET not in layer.objects:
        raise RuntimeError("The scene has no object called %r" % TARGET)
    roots = [layer.objects[TARGET]] if TARGET else list(layer.objects.selected) or list(layer.objects)
    parts = {part for root in roots for part in [root, *root.children_recursive]}
    corners = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in parts and instance.object.type in SHAPES and owner.visible_get():
            corners += [instance.matrix_world @ Vector(corner) for corner in instance.object.bound_box]
    low, high = (Vector([pick(axis) for axis in zip(*corners)] or (0, 0, 0)) for pick in (min, max))
    if low == high:
        raise RuntimeError("The target has nothing visible to frame")
    return (low + high) / 2, (high - low).length / 2


def fly(area, layer, centre, radius):
    """Yields the seconds to wait, so that Blender can draw meanwhile."""
    space, region = area.spaces.active, next(region for region in area.regions if region.type == "WINDOW")
    view, selected, draws = space.region_3d, list(layer.objects.selected), []
    saved = [(space, name) for name in ("lock_object", "lock_cursor", "clip_start", "clip_end")]
    saved += [(view, name) for name in ("view_location", "view_rotation", "view_distance", "view_perspective")]
    saved = [(owner, name, getattr(owner, name)) for owner, name in saved]
    saved = [(owner, name, value.copy() if name in ("view_location", "view_rotation") else value) for owner, name, value in saved]

    def drawn():
        if bpy.context.area == area:
            draws.append(True)

    def redraw():
        draws.clear()
        area.tag_redraw()
        deadline = time.monotonic() + 60
        while not draws:
            if time.monotonic() > deadline:
                raise RuntimeError("The 3D viewport is not being drawn")
            yield 0.005

    def show(azimuth, elevation, zoom):
        for part in selected:
            part.select_set(False, view_layer=layer)
        space.lock_object, space.lock_cursor, view.view_perspective = None, False, "PERSP"
        # The viewport's sensor is 72 mm along its longer side.
        slope = 36 / space.lens * min(region.width, region.height) / max(region.width, region.height)
        distance = radius / slope * SCALE / zoom
        space.clip_start, space.clip_end = distance / 100, max(space.clip_end, distance + 2 * radius)
        view.view_location, view.view_distance = centre, distance
        view.view_rotation = Euler((math.radians(90 - elevation), 0, math.radians(-azimuth))).to_quaternion()
        yield from redraw()

    def restore():
        for owner, name, value in saved:
            setattr(owner, name, value)
        for part in layer.objects:
            if part in selected:
                part.select_set(True, view_layer=layer)
        area.tag_redraw()

    views = [(360 * step / STEPS, elevation, zoom) for zoom in ZOOMS for elevation in ELEVATIONS for step in range(STEPS)]
    handler = bpy.types.SpaceView3D.draw_handler_add(drawn, (), "WINDOW", "POST_PIXEL")
    began = time.monotonic()
    try:
        # A glimpse of the first view signals the start in a video.
        yield from show(*views[0])
        yield HOLD / 2
        restore()
        yield from redraw()
        yield HOLD * 2
        for number, angles in enumerate(views, 1):
            yield from show(*angles)
            say("view=%d t=%.3f plan=%s" % (number, time.monotonic() - began, PLAN))
            yield HOLD
    finally:
        bpy.types.SpaceView3D.draw_handler_remove(handler, "WINDOW")
        restore()
    say("done")


def start():
    areas = [area for window in bpy.context.window_manager.windows for area in window.screen.areas if area.type == "VIEW_3D"]
    if bpy.app.background or not areas:
        raise RuntimeError("The orbit needs a window with a 3D viewport")
    running = bpy.app.driver_namespace.get("clickcast_orbit")
    if running and bpy.app.timers.is_registered(running):
        raise RuntimeError("An orbit is running already")
    layer = bpy.context.view_layer
    flight = fly(max(areas, key=lambda area: area.width * area.height), layer, *bounds(layer))
    bpy.app.driver_namespace["clickcast_orbit"] = tick = lambda: next(flight, None)
    bpy.app.timers.register(tick, first_interval=LEAD)


start()
