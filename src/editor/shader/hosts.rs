//! What another tool declares before each of its shaders, as text that the editor reads like an included file.

use pngine_glsl::Dialect;
use pngine_glsl::host::words;

use super::{Shader, SourcePart};
use crate::compile::sources::Sources;
use crate::toy;

/// Makes each shader that is written for another tool include that tool's declarations. `sliders` are the names of the
/// document's uniforms. Returns the names of the sources that this adds.
pub fn include_declarations(
    shaders: &mut [Shader],
    sliders: &[String],
    sources: &mut Sources,
) -> Vec<String> {
    let mut added = Vec::new();
    for shader in shaders {
        let Some(host) = &shader.host else { continue };
        let name = format!("{} ({host}'s declarations)", sources.0[0].name);
        let span = sources.whole(&name).or_else(|| {
            let text = match host.as_str() {
                "compute-toy" => toy::public_declarations(sliders),
                dialect => words::declarations(Dialect::named(dialect)?),
            };
            added.push(name.clone());
            sources.add(name, text.as_bytes()).ok()
        });
        shader.included.splice(..0, span.map(|span| SourcePart { span, has_escapes: false }));
    }
    added
}
