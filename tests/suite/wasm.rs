//! WASM that goes wrong is refused in words, and arguments convert as JavaScript's do.

use crate::rig::{Rig, try_compile};
use crate::support::*;

const MEMORY: &str = r#"(memory (export "memory") 1)"#;

const CALL: &str = r#"(wasm-call :name call :file "m.wasm" :func f :returns "vec4" :args [ARGS])
    (buffer :name result :size 16 :usage [copy-src copy-dst])
    (queue :name write (write-buffer :buffer result :data call))
    (frame :name main :perform [write])"#;
const DATA: &str = r#"(data :name made (wasm-data :file "m.wasm" :func f :returns "vec4"))
    (buffer :name result :data made :usage [copy-src]) (frame :name main :perform [])"#;
const BUFFER: &str =
    r#"(buffer :name result :file "m.wasm" :usage [copy-src]) (frame :name main :perform [])"#;

fn module(fields: &str) -> Vec<u8> {
    wat::parse_str(format!("(module {fields})")).unwrap()
}

fn function(body: &str) -> String {
    format!(r#"{MEMORY} (func (export "f") (result i32) {body})"#)
}

/// `validate` must refuse the document, saying `wanted` and where.
#[track_caller]
fn assert_refused(document: &str, module: &[u8], wanted: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document.replace("ARGS", "")).write("m.wasm", module);
    let message = sandbox.fails(1, "validate a.sjon");
    assert!(message.contains(wanted) && message.contains("a.sjon:"), "wanted {wanted:?} in:\n{message}");
}

#[test]
fn a_module_that_does_not_fit_is_refused() {
    let cases = [
        (MEMORY.to_string(), "exports no function `f`"),
        (r#"(func (export "f") (result i32) i32.const 0)"#.into(), "`memory`"),
        (format!(r#"{MEMORY} (func (export "f") (result f32) f32.const 0)"#), "must return one i32"),
        (format!(r#"{MEMORY} (func (export "f") (param i64) (result i32) i32.const 0)"#), "i32, f32 or f64"),
        (format!(r#"(import "wasi" "fd_write" (func)) {}"#, function("i32.const 0")), "`wasi.fd_write`"),
        (
            r#"(import "env" "memory" (memory 2)) (func (export "f") (result i32) i32.const 0)"#.into(),
            "one page",
        ),
    ];
    for document in [CALL, DATA] {
        cases.iter().for_each(|(fields, wanted)| assert_refused(document, &module(fields), wanted));
        assert_refused(document, b"(module)", "not a valid WASM module");
    }
}

#[test]
fn a_function_that_fails_is_reported() {
    let abort = r#"(import "env" "abort" (func (param i32)))"#;
    let cases = [
        (function("unreachable"), "unreachable"),
        (function("(i32.div_u (i32.const 1) (i32.const 0))"), "divide by zero"),
        (function("call 0"), "call stack"),
        (format!("{abort} {}", function("(call 0 (i32.const 1)) i32.const 0")), "`abort`"),
        (function("i32.const 65521"), "16 bytes at address 65521 lie outside"),
        (function("i32.const -4"), "lie outside"),
    ];
    for document in [CALL, DATA] {
        cases.iter().for_each(|(fields, wanted)| assert_refused(document, &module(fields), wanted));
    }
}

#[test]
fn endless_work_runs_out_of_fuel() {
    let fill = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 65536))";
    assert_refused(CALL, &module(&function("(loop br 0) i32.const 0")), "limit on fuel");
    assert_refused(CALL, &module(&function(&format!("(loop {fill} br 0) i32.const 0"))), "limit on fuel");
    assert_refused(
        DATA,
        &module(&(function("i32.const 0") + "(func (loop br 0)) (start 1)")),
        "limit on fuel",
    );
}

#[test]
fn memory_is_capped_however_it_is_asked_for() {
    let cases = [
        function("(memory.grow (i32.const 60000))"),
        function("(loop (drop (memory.grow (i32.const 1000))) br 0) i32.const 0"),
        function("i32.const 0").replace(") 1)", ") 60000)"),
        function("i32.const 0") + "(table 1000000000 funcref)",
    ];
    cases.iter().for_each(|fields| assert_refused(DATA, &module(fields), "MiB of memory"));
}

#[test]
fn a_buffer_module_must_keep_to_its_convention() {
    let length = |value: i32| format!(r#"(global (export "l") i32 (i32.const {value}))"#);
    let memory = r#"(memory (export "m") 1)"#;
    let cases = [
        (memory.to_string(), "`l`"),
        (length(-4) + memory, "`l`"),
        (length(6) + memory, "multiple of 4"),
        (length(4) + MEMORY, "`m`"),
        (length(65540) + memory, "lie outside"),
        (length(4) + memory + r#"(func (export "gen") unreachable)"#, "unreachable"),
    ];
    cases.iter().for_each(|(fields, wanted)| assert_refused(BUFFER, &module(fields), wanted));
    assert_refused(BUFFER, b"plain text", "WASM");
}

#[test]
fn a_trap_on_a_later_draw_names_the_call_and_writes_no_picture() {
    let fields = format!(
        r#"{MEMORY} (func (export "f") (param f32) (result i32)
             (if (f32.gt (local.get 0) (f32.const 0.5)) (then unreachable)) i32.const 0)"#
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", CALL.replace("ARGS", "time-total")).write("m.wasm", module(&fields));
    sandbox.ok("render a.sjon -s 1x1 -t 0.5 -o early.png");
    let message = sandbox.fails(1, "render a.sjon -s 1x1 -t 1 -o late.png");
    assert!(message.contains("`call`") && message.contains("unreachable"), "{message}");
    assert!(!sandbox.path("late.png").exists());
}

/// A rig whose `result` holds the call's arguments as an i32, an f32 and an f64.
fn echo(arguments: &str) -> Rig {
    let fields = format!(
        r#"{MEMORY} (func (export "f") (param i32 f32 f64) (result i32)
             (i32.store (i32.const 0) (local.get 0)) (f32.store (i32.const 4) (local.get 1))
             (f64.store (i32.const 8) (local.get 2)) i32.const 0)"#
    );
    Rig::new(&try_compile(&CALL.replace("ARGS", arguments), &[("m.wasm", &module(&fields))]).unwrap())
}

fn echoed(rig: &mut Rig, time: f64) -> (u32, f32, f64) {
    rig.draw(time);
    let words = rig.words("result");
    (words[0], f32::from_bits(words[1]), f64::from_bits(u64::from(words[3]) << 32 | u64::from(words[2])))
}

#[test]
fn a_literal_is_exact_if_it_is_a_u32_and_otherwise_an_f32() {
    assert_eq!(echoed(&mut echo("4294967295 0.1 16777217"), 0.0), (u32::MAX, 0.1, 16_777_217.0));
    assert_eq!(echoed(&mut echo("-16777217 1 0.1"), 0.0), (-16_777_216_i32 as u32, 1.0, 0.1_f32.into()));
    let (integer, single, double) = echoed(&mut echo(""), 0.0);
    assert!(integer == 0 && single.is_nan() && double.is_nan());
}

#[test]
fn time_delta_is_measured_from_the_draw_before_and_starts_at_zero() {
    let mut rig = echo("canvas-width time-delta time-total");
    assert_eq!(echoed(&mut rig, 2.0), (64, 0.0, 2.0));
    assert_eq!(echoed(&mut rig, 2.1), (64, 0.1, 2.1));
    assert_eq!(echoed(&mut rig, 1.1), (64, -1.0, 1.1));
}

#[test]
fn wasm_data_is_called_once_for_each_instance_of_a_pool() {
    let source = r#"(data :name made (wasm-data :file "m.wasm" :func count :returns "u32"))
        (buffer :name pooled :data made :pool 3 :usage [copy-src])
        (buffer :name result :data made :usage [copy-src]) (frame :name main :perform [])"#;
    let module = std::fs::read(repository("fixtures/language/assets/calls.wasm")).unwrap();
    let rig = Rig::new(&try_compile(source, &[("m.wasm", &module)]).unwrap());
    assert_eq!([rig.words("pooled"), rig.words("result")], [[10], [40]]);
}
