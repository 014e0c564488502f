//! Gives the module a stack deep enough for the parsers. Natively a thread supplies that, and wasm32 has
//! none.

const STACK_BYTES: usize = 16 << 20;

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size={STACK_BYTES}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
