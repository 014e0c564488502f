//! The `key` forms, which move a uniform or a camera as time passes.

use crate::program::Ease;
use crate::program::declare::form;

form! {
    UniformExtras {
        keys: Vec<Key> [child("key")] = Vec::new(),
    }

    /// The uniform's value at one moment. Its own `:value` holds at time 0, and the last key's holds afterwards.
    Key {
        /// The moment, in seconds. A key needs this or `:beat`.
        time: Option<f64> [at_least(0)] = None,
        /// The moment, in beats from 0, at the timeline's `:bpm`.
        beat: Option<f64> [at_least(0)] = None,
        /// As many numbers as the uniform's own `:value` has. A `button`'s key may leave it out.
        value: Vec<f64> [not_empty],
        /// How it gets there from the key before.
        ease: Ease = Ease::Linear,
    }

    /// Where the camera is at one moment. What it leaves out stays as it was at the key before.
    CameraKey {
        /// The moment, in seconds. A key needs this or `:beat`.
        time: Option<f64> [at_least(0)] = None,
        /// The moment, in beats from 0, at the timeline's `:bpm`.
        beat: Option<f64> [at_least(0)] = None,
        /// Where it is. It travels there in a straight line.
        position: Option<[f32; 3]> = None,
        target: Option<[f32; 3]> [like("camera")] = None,
        fov: Option<f32> [like("camera")] = None,
        /// How it gets there from the key before.
        ease: Ease = Ease::Linear,
    }
}
