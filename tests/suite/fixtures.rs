//! The example documents and the starter templates.

use crate::support::*;

#[test]
fn each_is_free_of_warnings_and_survives_a_round_trip() {
    for path in [files("fixtures", "sjon"), files("src/cli/templates", "sjon")].concat() {
        let sandbox = Sandbox::new();
        finish(sandbox.command("validate --strict").arg(&path), 0);
        finish(sandbox.command("pack --poster none -o first.png").arg(&path), 0);
        sandbox.ok("unpack first.png -o again.sjon");
        sandbox.ok("pack again.sjon --poster none");
        assert!(sandbox.read("first.png") == sandbox.read("again.png"), "{path:?}");
    }
}
