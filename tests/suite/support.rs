//! A scratch folder to run the command in, and ways to look at what it made.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub use image::RgbaImage;

/// The path of something in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files directly in a folder of the repository that have this extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries.filter(|path| path.extension().is_some_and(|e| e == extension)).collect();
    assert!(!paths.is_empty(), "{folder} has no .{extension} files");
    paths.sort();
    paths
}

/// A document whose one full-screen fragment shader has this body. `at` is the pixel's position.
pub fn shader(body: &str) -> String {
    format!(
        "(pass-graph (pass :name main :code \"\"\"
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} }}\"\"\"))"
    )
}

/// A document that counts its draws and paints `color`: four channels out of 255, which may read `count` and
/// the time, `inputs.x`.
pub fn counting(color: &str) -> String {
    format!(
        r#"
(buffer :name count :size 4 :usage [storage])
(buffer :name inputs :size 16 :usage [uniform copy-dst])
(queue :name tick (write-buffer :buffer inputs :data pngine-inputs))
(shader-module :name code :code """
@group(0) @binding(0) var<storage, read_write> count: u32;
@group(0) @binding(1) var<uniform> inputs: vec4f;
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}}
@compute @workgroup_size(1) fn add() {{ count++; }}
@fragment fn fs() -> @location(0) vec4f {{ return vec4f({color}) / 255; }}
""")
(compute-pipeline :name adding :layout auto (compute :module code))
(bind-group :name addGroup :layout adding (entry :binding 0 :buffer count))
(compute-pass :name add :pipeline adding :bind-groups [addGroup] (dispatch :workgroups [1]))
(render-pipeline :name drawing :layout auto
  (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
(bind-group :name drawGroup :layout drawing (entry :binding 0 :buffer count) (entry :binding 1 :buffer inputs))
(render-pass :name paint :pipeline drawing :bind-groups [drawGroup]
  (color-attachment :view context-current-texture :load-op clear :store-op store)
  (draw :vertex-count 3))
(frame :name main :perform [tick add paint])
"#
    )
}

#[track_caller]
pub fn assert_near(found: [u8; 4], wanted: [u8; 4], tolerance: u8) {
    let is_near = found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= tolerance);
    assert!(is_near, "found {found:?}, wanted {wanted:?} within {tolerance}");
}

/// The folder that commands run in, and the one that stands for the user's state folder.
pub struct Sandbox(tempfile::TempDir, tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// Where its commands keep the pieces that they replace.
    pub fn backups(&self) -> PathBuf {
        self.1.path().join("pngine/replaced")
    }

    /// Leaves the folder on the disk, and returns its path.
    pub fn keep(self) -> PathBuf {
        self.0.keep()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    /// The names in the folder, hidden ones included, in order.
    pub fn list(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `pngine` in this folder, with arguments that are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pngine"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace()).env("NO_COLOR", "1");
        // Mesa looks for a Wayland display, and complains on standard error if this is not set.
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command.env("XDG_STATE_HOME", self.1.path());
        command
    }

    /// As [`Self::command`], after a shell has run `limits`.
    pub fn limited(&self, limits: &str, arguments: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{limits}; exec \"$0\" {arguments}");
        shell.current_dir(self.0.path()).args(["-c", &script, env!("CARGO_BIN_EXE_pngine")]);
        shell.env("XDG_STATE_HOME", self.1.path());
        shell
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        finish(&mut self.command(arguments), 0)
    }

    /// Runs a command that must exit with `code`, and returns its messages.
    #[track_caller]
    pub fn fails(&self, code: i32, arguments: &str) -> String {
        finish(&mut self.command(arguments), code).stderr
    }
}

pub struct Ran {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs a command that must exit with `code`, and not by panicking.
#[track_caller]
pub fn finish(command: &mut Command, code: i32) -> Ran {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.code() == Some(code) && !stderr.contains("panicked"), "{command:?}: {status}\n{stderr}");
    Ran { stdout, stderr }
}
