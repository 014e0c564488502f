//! The JSON that compute.toys keeps beside a shader: its credit, its sliders and its textures.

use serde::Deserialize;

use crate::program::Meta;

#[derive(Default, Deserialize)]
pub struct Record {
    id: Option<serde_json::Value>,
    name: Option<String>,
    description: Option<String>,
    visibility: Option<String>,
    profile: Option<Profile>,
    pub body: Body,
}

#[derive(Deserialize)]
struct Profile {
    username: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    pub uniforms: Option<Vec<Slider>>,
    pub textures: Option<Vec<Texture>>,
    pub float32_enabled: Option<bool>,
    pub language: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slider {
    pub name: String,
    pub value: Option<f64>,
    pub min_range: Option<f64>,
    pub max_range: Option<f64>,
}

#[derive(Deserialize)]
pub struct Texture {
    /// Its address, which may be relative to the site.
    pub img: String,
}

impl Record {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Whether `text` is such a record, and not other JSON that happens to have a `body`.
    pub fn recognizes(text: &str) -> bool {
        Self::parse(text).is_ok_and(|record| record.body.uniforms.is_some() || record.body.textures.is_some())
    }

    pub fn credit(&self) -> Meta {
        let is_public = self.visibility.as_deref().is_none_or(|visibility| visibility == "public");
        let id = self.id.as_ref().and_then(serde_json::Value::as_u64).filter(|_| is_public);
        Meta {
            title: self.name.clone().unwrap_or_default(),
            author: self.profile.as_ref().and_then(|profile| profile.username.clone()).unwrap_or_default(),
            url: id.map(|id| format!("{}/view/{id}", super::SITE)).unwrap_or_default(),
            license: String::new(),
            description: self.description.clone().unwrap_or_default(),
        }
    }
}

impl Slider {
    /// Its starting value, and a range that holds it. The site lets a value lie outside its slider, and a control does not.
    pub fn value_and_range(&self) -> (f64, [f64; 2]) {
        let [value, from, to] =
            [self.value.unwrap_or(0.0), self.min_range.unwrap_or(0.0), self.max_range.unwrap_or(1.0)]
                .map(|number| number.clamp(-1e38, 1e38));
        let (low, high) = (value.min(from).min(to), value.max(from).max(to));
        (value, if low < high { [low, high] } else { [low.min(0.0), high.max(0.0) + 1.0] })
    }
}
