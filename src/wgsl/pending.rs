//! The minifier's interface, until it lands.
pub struct Keep<'a> {
    pub entry_points: &'a [&'a str],
    pub names: &'a [&'a str],
}
pub struct Minified {
    pub code: String,
    pub entry_points: Vec<(String, String)>,
}
pub fn minify(_: &str, _: &Keep) -> Result<Minified, String> {
    Err("there is no minifier yet".into())
}
pub fn format(code: &str) -> String {
    code.into()
}
