//! Reads `cases.txt`: small shaders, each with Chromium's verdict and with what we say about it.
//!
//! A case is one line: `accepts` or `refuses`; `fragment`, `compute` or `module`; and the code. The
//! first two kinds go into the body of the `.wgsl` file of that name, with whatever precedes ` ## `
//! put at its top. Our diagnostics follow, indented.

pub const CASES: &str = include_str!("cases.txt");

#[derive(Clone)]
pub struct Case {
    pub line: &'static str,
    pub is_valid: bool,
    kind: &'static str,
    pub code: &'static str,
}

pub fn all() -> Vec<Case> {
    let lines = CASES.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
    let cases = lines.map(|line| {
        let (verdict, rest) = line.split_once(' ').unwrap();
        let (kind, code) = rest.split_once(": ").unwrap();
        assert!(matches!(verdict, "accepts" | "refuses"), "{line}");
        Case { line, is_valid: verdict == "accepts", kind, code }
    });
    cases.collect()
}

impl Case {
    pub fn shader(&self) -> String {
        self.framed(self.code)
    }

    /// The shader that it would be with other code.
    pub fn framed(&self, code: &str) -> String {
        let frame = match self.kind {
            "fragment" => include_str!("fragment.wgsl"),
            "compute" => include_str!("compute.wgsl"),
            _ => return code.into(),
        };
        let (top, body) = code.split_once(" ## ").unwrap_or(("", code));
        format!("{top}\n{}", frame.replace("// body", body))
    }
}
