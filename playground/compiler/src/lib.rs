//! pngine's compiler as a WebAssembly module with no imports. `playground/src/worker-wasm.js` is its other
//! half.
//!
//! A request and its answer are each a list of buffers: JSON, then any bytes that the JSON stands for. The
//! caller fills each buffer that [`reserve`] gives it, calls [`run`], and reads the answer through
//! [`answer_count`], [`answer_address`] and [`answer_length`]. That is all that crosses, so no generator of
//! bindings is needed.

mod changes;
mod dropped;
mod editing;
mod opening;
mod packing;
mod piece;
mod request;

use std::cell::RefCell;

use serde_json::json;

use self::piece::Piece;

thread_local! {
    static PIECE: RefCell<Piece> = RefCell::default();
    static REQUEST: RefCell<Vec<Vec<u8>>> = RefCell::default();
    static ANSWER: RefCell<Vec<Vec<u8>>> = RefCell::default();
}

/// Adds a buffer to the next request, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    let mut buffer = vec![0; length];
    let address = buffer.as_mut_ptr();
    REQUEST.with_borrow_mut(|request| request.push(buffer));
    address
}

/// Answers the request with `{"result": …}` or `{"error": "…"}`.
///
/// A panic traps, and leaves its message as the error. The module must not be used again after that.
#[unsafe(no_mangle)]
pub extern "C" fn run() {
    std::panic::set_hook(Box::new(|panic| {
        ANSWER.set(vec![json!({"error": panic.to_string()}).to_string().into()])
    }));
    ANSWER.take();
    let (json, buffers) = match PIECE.with_borrow_mut(|piece| request::answer(piece, REQUEST.take())) {
        Ok((result, buffers)) => (json!({"result": result}), buffers),
        Err(error) => (json!({"error": format!("{error:#}")}), Vec::new()),
    };
    ANSWER.set([json.to_string().into()].into_iter().chain(buffers).collect());
}

/// How many buffers the answer has.
#[unsafe(no_mangle)]
pub extern "C" fn answer_count() -> usize {
    ANSWER.with_borrow(Vec::len)
}

/// Where a buffer of the answer starts.
#[unsafe(no_mangle)]
pub extern "C" fn answer_address(index: usize) -> *const u8 {
    ANSWER.with_borrow(|answer| answer[index].as_ptr())
}

/// How many bytes a buffer of the answer has.
#[unsafe(no_mangle)]
pub extern "C" fn answer_length(index: usize) -> usize {
    ANSWER.with_borrow(|answer| answer[index].len())
}
