//! Reads lines such as `tint=1,0.5,0`.

use std::io::{self, BufRead, Read};

use super::Message;
use super::complaints::quoted;
use crate::cli::flags::setting;
use crate::limits::LIVE_LINE_BYTES;

/// Delivers each line that is not blank, until the input ends.
pub fn read(mut input: impl BufRead, mut deliver: impl FnMut(Message)) -> io::Result<()> {
    let mut bytes = Vec::new();
    while input.by_ref().take(LIVE_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? > 0 {
        if bytes.len() > LIVE_LINE_BYTES && !bytes.ends_with(b"\n") {
            deliver(Err(format!("a line that passes the limit of {LIVE_LINE_BYTES} bytes")));
            input.skip_until(b'\n')?;
        } else {
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{FEFF}').trim();
            if !line.is_empty() {
                deliver(setting(line).map_err(|problem| format!("the line {}: {problem}", quoted(line))));
            }
        }
        bytes.clear();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_may_come_from_any_system_and_a_bad_one_spoils_no_other() {
        let long = format!("c={}\n", "1".repeat(LIVE_LINE_BYTES));
        let input =
            ["\u{FEFF}a=1\r\n\r\n \n".as_bytes(), b"\x1b\xff\n", long.as_bytes(), b" b = 2, 3"].concat();
        let mut messages = Vec::new();
        read(&input[..], |message| messages.push(message)).unwrap();
        let [Ok(first), Err(bad), Err(long), Ok(last)] = &messages[..] else { panic!("{messages:?}") };
        assert_eq!([first, last], [&("a".into(), vec![1.0]), &("b".into(), vec![2.0, 3.0])]);
        assert!(bad.starts_with("the line `\\u{1b}\u{FFFD}`") && long.contains("limit"), "{bad}\n{long}");
    }
}
