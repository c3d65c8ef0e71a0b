//! TurboWarp's Camera V1 extension.

use std::f64::consts::PI;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact, Number};
use scratch_runtime::{Camera, Extension, ExtensionInfo, GlobalContext, Program, to_rgba};
use scratch_value::{Value, math};

use crate::javascript;

scratch_blocks::blocks! {
    trait CameraBlocks for TurboWarp {
        DTcameracontrols_moveSteps(Global, val: Any): "move camera {} steps";
        DTcameracontrols_rotateCW(Global, val: Any): "turn camera right {} degrees";
        DTcameracontrols_rotateCCW(Global, val: Any): "turn camera left {} degrees";
        DTcameracontrols_goTo(Global, sprite: Any): "move camera to {}";
        DTcameracontrols_setBoth(Global, x: Any, y: Any): "set camera to x: {} y: {}";
        DTcameracontrols_setDirection(Global, val: Any): "set camera direction to {}";
        DTcameracontrols_pointTowards(Global, sprite: Any): "point camera towards {}";
        DTcameracontrols_changeX(Global, val: Any): "change camera x by {}";
        DTcameracontrols_setX(Global, val: Any): "set camera x to {}";
        DTcameracontrols_changeY(Global, val: Any): "change camera y by {}";
        DTcameracontrols_setY(Global, val: Any): "set camera y to {}";
        DTcameracontrols_getX(ReadGlobal) -> f64: "camera x";
        DTcameracontrols_getY(ReadGlobal) -> f64: "camera y";
        DTcameracontrols_getDirection(ReadGlobal) -> f64: "camera direction";
        DTcameracontrols_blocktx(ReadGlobal, x: Number) -> f64: "stage to world x: {}";
        DTcameracontrols_blockty(ReadGlobal, y: Number) -> f64: "stage to world y: {}";
        DTcameracontrols_changeZoom(Global, val: Any): "change camera zoom by {}";
        DTcameracontrols_setZoom(Global, val: Any): "set camera zoom to {} %";
        DTcameracontrols_getZoom(ReadGlobal) -> f64: "camera zoom";
        DTcameracontrols_setCol(Global, val: Exact): "set background color to {}";
        DTcameracontrols_getCol(ReadGlobal) -> Value: "background color";
    }
}

pub(crate) struct CameraControls {
    camera: Camera,
    /// The input of `set background color`, before any cast.
    background_color: Value,
}

pub(crate) fn create(_: &Program) -> CameraControls {
    CameraControls { camera: Camera::default(), background_color: Value::EMPTY }
}

impl Extension for CameraControls {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "DTcameracontrols", name: "Camera V1", path: "DT/cameracontrols.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        visit(&[self.background_color]);
    }

    fn on_load(context: &mut GlobalContext) {
        context.extension_mut::<Self>().background_color = context.alloc_str("#ffffff").into();
        context.set_camera(Camera::default());
        // A project's stored settings are applied after its extensions have loaded.
        if context.program().settings.fencing != Some(true) {
            context.set_fencing(false);
        }
    }
}

fn get_camera(context: &GlobalContext) -> Camera {
    context.extension::<CameraControls>().camera
}

fn update_camera(context: &mut GlobalContext, update: impl FnOnce(&mut Camera)) {
    update(&mut context.extension_mut::<CameraControls>().camera);
    context.set_camera(get_camera(context));
    context.request_redraw();
}

/// Calls `update` with `value` as a JavaScript number, which may be NaN.
fn update_with_number(context: &mut GlobalContext, value: Value, update: impl FnOnce(&mut Camera, f64)) {
    let number = javascript::to_number(context.heap(), value);
    update_camera(context, |camera| update(camera, number));
}

/// Calls `update` with the position of the sprite called `name`, if there is one.
fn update_with_sprite(context: &mut GlobalContext, name: Value, update: impl FnOnce(&mut Camera, [f64; 2])) {
    if let Some(sprite) = context.program().find_sprite(context.heap(), name) {
        let position = context.original(sprite).position();
        update_camera(context, |camera| update(camera, position));
    }
}

/// Converts `point` from the stage to the world, ignoring the camera's direction.
fn convert_unrotated(context: &GlobalContext, point: [f64; 2]) -> [f64; 2] {
    Camera { direction: 90.0, ..get_camera(context) }.to_world_position(point)
}

impl CameraBlocks<GlobalContext> for CameraControls {
    fn DTcameracontrols_moveSteps(context: &mut GlobalContext, steps: Value) {
        update_with_number(context, steps, |camera, steps| {
            let (radians, [x, y]) = ((90.0 - camera.direction) * PI / 180.0, camera.position);
            camera.position = [x + steps * radians.cos(), y + steps * radians.sin()];
        });
    }

    fn DTcameracontrols_rotateCW(context: &mut GlobalContext, degrees: Value) {
        update_with_number(context, degrees, |camera, degrees| camera.direction += degrees);
    }

    fn DTcameracontrols_rotateCCW(context: &mut GlobalContext, degrees: Value) {
        update_with_number(context, degrees, |camera, degrees| camera.direction -= degrees);
    }

    fn DTcameracontrols_goTo(context: &mut GlobalContext, sprite: Value) {
        update_with_sprite(context, sprite, |camera, position| camera.position = position.map(math::round));
    }

    fn DTcameracontrols_setBoth(context: &mut GlobalContext, x: Value, y: Value) {
        Self::DTcameracontrols_setX(context, x);
        Self::DTcameracontrols_setY(context, y);
    }

    fn DTcameracontrols_setDirection(context: &mut GlobalContext, direction: Value) {
        update_with_number(context, direction, |camera, direction| camera.direction = direction);
    }

    fn DTcameracontrols_pointTowards(context: &mut GlobalContext, sprite: Value) {
        update_with_sprite(context, sprite, |camera, [x, y]| {
            camera.direction = 90.0 - math::degrees((y - camera.position[1]).atan2(x - camera.position[0]));
        });
    }

    fn DTcameracontrols_changeX(context: &mut GlobalContext, dx: Value) {
        update_with_number(context, dx, |camera, dx| camera.position[0] += dx);
    }

    fn DTcameracontrols_setX(context: &mut GlobalContext, x: Value) {
        update_with_number(context, x, |camera, x| camera.position[0] = x);
    }

    fn DTcameracontrols_changeY(context: &mut GlobalContext, dy: Value) {
        update_with_number(context, dy, |camera, dy| camera.position[1] += dy);
    }

    fn DTcameracontrols_setY(context: &mut GlobalContext, y: Value) {
        update_with_number(context, y, |camera, y| camera.position[1] = y);
    }

    fn DTcameracontrols_getX(context: &GlobalContext) -> f64 {
        get_camera(context).position[0]
    }

    fn DTcameracontrols_getY(context: &GlobalContext) -> f64 {
        get_camera(context).position[1]
    }

    fn DTcameracontrols_getDirection(context: &GlobalContext) -> f64 {
        get_camera(context).direction
    }

    fn DTcameracontrols_blocktx(context: &GlobalContext, x: f64) -> f64 {
        convert_unrotated(context, [x, 0.0])[0]
    }

    fn DTcameracontrols_blockty(context: &GlobalContext, y: f64) -> f64 {
        convert_unrotated(context, [0.0, y])[1]
    }

    fn DTcameracontrols_changeZoom(context: &mut GlobalContext, change: Value) {
        update_with_number(context, change, |camera, change| camera.zoom += change);
    }

    fn DTcameracontrols_setZoom(context: &mut GlobalContext, zoom: Value) {
        update_with_number(context, zoom, |camera, zoom| camera.zoom = zoom);
    }

    fn DTcameracontrols_getZoom(context: &GlobalContext) -> f64 {
        get_camera(context).zoom
    }

    fn DTcameracontrols_setCol(context: &mut GlobalContext, color: Value) {
        context.extension_mut::<Self>().background_color = color;
        let [red, green, blue, _] = to_rgba(context.heap(), color);
        context.set_background_color([red, green, blue]);
    }

    fn DTcameracontrols_getCol(context: &GlobalContext) -> Value {
        context.extension::<Self>().background_color
    }
}
