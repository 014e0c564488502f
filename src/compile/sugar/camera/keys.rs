//! Turns the keys of a `camera` into keyed uniforms, which its shader reads in place of constants.

use super::Pose;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::sugar::expansion::{Expansion, uniform_buffer};
use crate::compile::surface::Camera;
use crate::program::schema::Choice;
use crate::program::{Ease, Timeline};
use crate::sjon::build::{Form, form};

/// The size of the struct that `keys.wgsl` declares.
const BYTES: u32 = 48;

/// One key, with all that it leaves out taken from the key before it.
pub struct FullKey {
    time: f64,
    pose: Pose,
    ease: Ease,
}

/// `None` if any key has an error.
pub fn read(
    camera: &Camera,
    at: Place<'_>,
    timeline: &Timeline,
    reader: &mut Reader<'_>,
) -> Option<Vec<FullKey>> {
    let moments = reader.moments(at, camera.keys.iter().map(|key| [key.time, key.beat]), timeline)?;
    let mut pose = Pose::of(camera);
    let mut keys = Vec::new();
    for ((key, time), at) in camera.keys.iter().zip(moments).zip(at.children("key")) {
        pose = Pose {
            position: key.position.unwrap_or(pose.position),
            target: key.target.unwrap_or(pose.target),
            fov: key.fov.unwrap_or(pose.fov),
        };
        pose.check(at).map_err(|error| reader.log.push(error)).ok()?;
        keys.push(FullKey { time, pose, ease: key.ease });
    }
    Some(keys)
}

/// What the names of a camera's uniforms start with. It is valid in WGSL, whatever the camera is called.
pub fn prefix(camera: &Camera) -> String {
    format!("camera_{}", camera.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// Adds the uniforms, and the bind group that gives them to `pipeline`. Returns the name of that group.
pub fn add(camera: &Camera, keys: &[FullKey], pipeline: &str, at: Place<'_>, out: &mut Expansion) -> String {
    let [buffer, group] = ["keys", "keys_bg"].map(|part| format!("{}__{part}", camera.name));
    let uniform =
        |part, value| form("uniform").key("name", format!("{}_{part}", prefix(camera))).key("value", value);
    let poses = keys.iter().map(|it| key(it.time, it.pose.numbers(), it.ease));
    let entry = form("entry").key("binding", 0).key("buffer", &buffer);
    let forms = [
        uniform("pose", Pose::of(camera).numbers()).children(poses),
        uniform("changed", vec![0.0]).children(change_times(camera, keys)),
        uniform_buffer(&buffer, BYTES),
        form("bind-group").key("name", &group).key("layout", pipeline).key("group", 1).child(entry),
    ];
    forms.into_iter().for_each(|form| out.add(at.span(), form));
    group
}

fn key(time: f64, value: Vec<f64>, ease: Ease) -> Form {
    form("key").key("time", time).key("value", value).key("ease", ease.word())
}

/// The keys of a uniform that holds the latest time at which the pose changed. The shader tells from that whether the
/// camera has moved since the last draw, with no memory of that draw.
fn change_times(camera: &Camera, keys: &[FullKey]) -> Vec<Form> {
    let mut changes = Vec::new();
    let (mut start, mut pose) = (0.0, Pose::of(camera));
    let mut latest = 0.0;
    for next in keys {
        if next.pose != pose {
            let ease = if next.ease == Ease::Hold { Ease::Hold } else { Ease::Linear };
            if ease == Ease::Linear && latest < start {
                changes.push(key(start, vec![start], Ease::Hold));
            }
            changes.push(key(next.time, vec![next.time], ease));
            latest = next.time;
        }
        start = next.time;
        pose = next.pose;
    }
    changes
}
