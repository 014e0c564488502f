//! A shader's title, author, address and licence.

use super::record::{Info, TabRole, Tabs};
use crate::import::license::{self, Finding};
use crate::program::Meta;
use crate::text::one_line;

pub fn of(info: &Info, tabs: &Tabs<'_>, warnings: &mut Vec<String>) -> Meta {
    Meta {
        title: info.name.clone().unwrap_or_default(),
        author: info.username.clone().unwrap_or_default(),
        url: url(info).unwrap_or_default(),
        license: guess_license(info, tabs, warnings),
        description: info.description.clone().unwrap_or_default(),
    }
}

/// The address of a public shader's page.
fn url(info: &Info) -> Option<String> {
    let id = info.id.as_ref()?;
    let is_valid = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (info.is_public() && is_valid).then(|| format!("https://www.shadertoy.com/view/{id}"))
}

/// Warns that the licence is a guess, unless it is plainly Shadertoy's default.
fn guess_license(info: &Info, tabs: &Tabs<'_>, warnings: &mut Vec<String>) -> String {
    const CHECK: &str = "check `:license` before you share it";
    // The Image tab comes first, since the Common tab may hold somebody else's code under another licence.
    let [image, common] = [TabRole::Image, TabRole::Common].map(|role| license::header(tabs.code(role)));
    match license::find(&[image, info.description.as_deref().unwrap_or_default(), common]) {
        Finding::Stated(name) if name != license::DEFAULT => {
            let shown = one_line(&name);
            warnings.push(format!("the licence \"{shown}\" is guessed from the shader's text; {CHECK}"));
            return name;
        }
        Finding::Mentioned => warnings.push(format!(
            "the shader's text mentions a licence but does not plainly state one, so it is guessed to have \
             Shadertoy's default, {}; {CHECK}",
            license::DEFAULT
        )),
        Finding::Stated(_) | Finding::Nothing => {}
    }
    license::DEFAULT.into()
}
