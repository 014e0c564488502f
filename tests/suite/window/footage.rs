//! Footage in the window.

use super::desktop::Desktop;
use crate::footage::{H264, counter, effect, ffmpeg, studio};

#[test]
fn a_video_follows_steps_seeks_saves_and_restarts_and_loops() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} {H264} a.mp4", counter("4", 30)));
    let desktop = Desktop::play(&sandbox, "same.sjon --input a.mp4 -t 1");
    let shows_frame = |number: u8| desktop.shows(31, 15, [6 * number; 3]);
    desktop.until("a later frame", || desktop.pixel(31, 15)[0], |grey| *grey > 30);
    assert_eq!([desktop.pixel(32, 15), desktop.pixel(31, 16)], [[0; 3]; 2]);
    desktop.press("p r");
    shows_frame(4);
    for (keys, number) in [("period", 5), ("Right", 9), ("comma", 8), ("shift+Right", 18)] {
        desktop.press(keys);
        shows_frame(number);
    }
    sandbox.write("same.sjon", effect("return vec4f(c.r, 0, 1, 1);"));
    desktop.shows(31, 15, [108, 0, 255]);
    desktop.press("s");
    desktop.says("saved");
    assert!(sandbox.picture("same-001.png")[(0, 0)][0].abs_diff(108) <= 1);
    desktop.press("p");
    desktop.until("the next loop", || desktop.pixel(31, 15)[0], |red| *red < 60);
    assert_eq!(desktop.messages(), "loaded same.sjon\nsaved same-001.png\n");
}

#[test]
fn a_given_image_is_reloaded_when_it_is_saved() {
    let sandbox = studio();
    let save =
        |color| image::RgbImage::from_pixel(20, 10, image::Rgb(color)).save(sandbox.path("a.png")).unwrap();
    save([10, 20, 30]);
    let desktop = Desktop::play(&sandbox, "same.sjon --input a.png");
    desktop.shows(19, 9, [10, 20, 30]);
    save([200, 100, 0]);
    desktop.shows(19, 9, [200, 100, 0]);
}
