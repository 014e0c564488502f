//! Checking a program with large buffers gives the verdicts that running it would, without allocating them.

use pngine::{Program, Size, Target};

use crate::rig::{compile, try_compile};
use crate::support::{Sandbox, finish};

/// Every use of a buffer that can be long: a binding, a copy, a clear, and draws of vertices and indices.
const LARGE: &str = r#"
    (define :name BYTES :value (* 120 1024 1024))
    (buffer :name points :size BYTES :usage [storage vertex copy-src] :pool 8)
    (buffer :name indices :size BYTES :usage [index copy-dst] :pool 8)
    (shader-module :name code :code """
      struct Points { head: array<vec4f, 1000>, rest: array<vec4f> }
      @group(0) @binding(0) var<storage, read_write> points: Points;
      @compute @workgroup_size(1) fn cs() { points.rest[0] = points.head[1]; }
      @vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
      @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }""")
    (init :name move :buffer points :module code :workgroups [1])
    (queue :name copy
      (clear-buffer :buffer indices :size BYTES)
      (copy-buffer-to-buffer :source points :destination indices :size BYTES))
    (render-pipeline :name dots :layout auto
      (vertex :module code (vertex-buffer :array-stride 16 (attribute :shader-location 0 :offset 0 :format float32x4)))
      (fragment :module code (target :format preferred-canvas-format)))
    (render-bundle :name indexed :pipeline dots :color-formats [bgra8unorm] :vertex-buffers [points] :index-buffer indices
      (draw-indexed))
    (render-pass :name show :pipeline dots :vertex-buffers [points] :execute-bundles [indexed]
      (color-attachment :view context-current-texture :load-op clear :store-op store)
      (draw))
    (frame :name main :perform [move copy show])"#;

#[test]
#[cfg(target_os = "linux")]
fn two_gigabytes_of_buffers_are_checked_in_less_than_one() {
    let sandbox = Sandbox::new();
    sandbox.write("large.sjon", LARGE);
    // The limit on data also counts the stacks of threads, which are only reserved.
    finish(&mut sandbox.limited("ulimit -d 900000", "validate large.sjon"), 0);
}

#[test]
fn a_large_program_is_still_refused_with_its_own_numbers() {
    let refusal =
        |from: &str, to: &str| try_compile(&LARGE.replace(":pool 8", "").replace(from, to), &[]).unwrap_err();
    let too_long = refusal(":size BYTES :usage [index", ":size (* 3 BYTES) :usage [index");
    assert!(too_long.contains("377487360") && too_long.contains("maximum buffer size"), "{too_long}");
    let unbindable = refusal(":size BYTES :usage [storage", ":size (+ BYTES 9000000) :usage [storage");
    assert!(unbindable.contains("134829120"), "{unbindable}");
    let ragged = refusal(":size BYTES :usage [storage", ":size (+ BYTES 2) :usage [storage");
    assert!(ragged.contains("125829122"), "{ragged}");
}

#[test]
fn a_packed_program_is_checked_alike() {
    let loaded = Program::from_chunk(&compile(LARGE).to_chunk().unwrap()).unwrap();
    assert!(loaded.check(&Target::default()).is_empty());
}

#[test]
fn a_buffer_for_each_pixel_may_outgrow_the_default_limits() {
    let source = r#"
        (buffer :name pixels :per-pixel 64 :usage [storage])
        (shader-module :name code :code """
          @group(0) @binding(0) var<storage, read_write> words: array<u32>;
          @compute @workgroup_size(1) fn main() { words[0]++; }""")
        (init :name count :buffer pixels :module code :workgroups [1])
        (frame :name main :perform [count])"#;
    assert!(compile(source).check(&Target::default().with_size(Size::new(3840, 2160))).is_empty());
}

#[test]
fn only_the_command_names_its_flags() {
    let refusal = compile(LARGE).check(&Target::default().with_budget(1 << 20)).remove(0);
    assert!(refusal.is_over_budget() && refusal.remedy().is_some_and(|hint| !hint.contains("--")));

    let sandbox = Sandbox::new();
    sandbox.write("large.sjon", LARGE).write("far.sjon", "(data :name d :file \"../elsewhere\")");
    assert!(sandbox.fails(1, "validate large.sjon --gpu-memory 1").contains("`--gpu-memory`"));
    assert!(sandbox.fails(1, "validate far.sjon").contains("`--root`"));
}
