//! Shadertoy's JSON. Its API and its site's export use different names for some fields, and this reads both.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::secrets::Secrets;
use crate::formats::Format;
use crate::import::result::ImportError;

#[derive(Clone, Debug, Deserialize)]
pub struct Record {
    #[serde(default)]
    pub info: Info,
    #[serde(rename = "renderpass")]
    pub tabs: Vec<Tab>,
}

impl Record {
    /// Its tabs, in the order in which they run.
    pub fn tabs_in_order(&self) -> Result<Tabs<'_>, ImportError> {
        let mut tabs = Tabs(Vec::new());
        for tab in &self.tabs {
            let role = tab.role()?;
            if tabs.get(role).is_some() {
                return Err(ImportError::Invalid(format!("it has two tabs for `{}`", role.name())));
            }
            tabs.0.push((role, tab));
        }
        if tabs.iter().all(|(role, _)| role == TabRole::Common) {
            return Err(ImportError::Invalid("it has no tab that makes a picture or a sound".into()));
        }
        // As on the site, the buffers run in the order in which they are listed, whatever their letters.
        tabs.0
            .sort_by_key(|(role, _)| if let TabRole::Buffer(_) = role { TabRole::Buffer(0) } else { *role });
        Ok(tabs)
    }
}

/// A shader's tabs, of which no two have the same role.
pub struct Tabs<'a>(Vec<(TabRole, &'a Tab)>);

impl<'a> Tabs<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (TabRole, &'a Tab)> {
        self.0.iter().copied()
    }

    pub fn get(&self, role: TabRole) -> Option<&'a Tab> {
        self.iter().find(|(other, _)| *other == role).map(|(_, tab)| tab)
    }

    /// The code of a tab, which is empty if there is no such tab.
    pub fn code(&self, role: TabRole) -> &'a str {
        self.get(role).map_or("", |tab| &tab.code)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Info {
    pub id: Option<String>,
    pub name: Option<String>,
    pub username: Option<String>,
    pub description: Option<String>,
    /// 0 is private, 1 public, 2 unlisted, and 3 public and in the API. Some tools leave it out.
    #[serde(default = "public")]
    published: Value,
}

fn public() -> Value {
    1.into()
}

impl Info {
    pub fn is_public(&self) -> bool {
        matches!(number(&self.published), Some(1 | 3))
    }
}

/// A whole number, which the site's export may put in quotes, and another tool may give a decimal point.
fn number(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn channel_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let channel = number(&value).and_then(|number| usize::try_from(number).ok());
    channel.ok_or_else(|| D::Error::custom("the `channel` of an input must be a whole number from 0 to 3"))
}

#[derive(Clone, Debug, Deserialize)]
pub struct Tab {
    /// Missing in the oldest records, which have only an image.
    #[serde(rename = "type")]
    kind: Option<String>,
    name: Option<String>,
    pub code: String,
    #[serde(default)]
    pub inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Clone, Debug, Deserialize)]
struct Output {
    #[serde(default)]
    id: Value,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Input {
    #[serde(deserialize_with = "channel_number")]
    pub channel: usize,
    #[serde(default)]
    id: Value,
    ctype: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    src: Option<String>,
    filepath: Option<String>,
    #[serde(default)]
    pub sampler: Sampler,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Sampler {
    pub filter: Option<String>,
    pub wrap: Option<String>,
    /// `"true"` in Shadertoy's own JSON, and `true` in that of some other tools.
    #[serde(default)]
    vflip: Value,
}

/// What a tab is for. Tabs run in this order, except that buffers run in the order of their record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TabRole {
    Common,
    /// Buffer A is 0.
    Buffer(u8),
    Cube,
    Image,
    Sound,
}

/// The id of each tab that a channel can read: a number in the API, and a string in the site's export.
const IDS: [(TabRole, u64, &str); 5] = [
    (TabRole::Buffer(0), 257, "4dXGR8"),
    (TabRole::Buffer(1), 258, "XsXGR8"),
    (TabRole::Buffer(2), 259, "4sXGR8"),
    (TabRole::Buffer(3), 260, "XdfGR8"),
    (TabRole::Cube, 41, "4dX3Rr"),
];

impl TabRole {
    fn with_id(id: &Value) -> Option<Self> {
        let numeric = number(id);
        let has_id = |(_, number, text): &&(Self, u64, &str)| numeric == Some(*number) || id == text;
        IDS.iter().find(has_id).map(|(role, ..)| *role)
    }

    /// The name of its pass, and of its file.
    pub fn name(self) -> String {
        match self {
            Self::Common => "common".into(),
            Self::Buffer(index) => format!("buffer-{}", char::from(b'a' + index)),
            Self::Cube => "cube-a".into(),
            Self::Image => "image".into(),
            Self::Sound => "sound".into(),
        }
    }
}

impl Tab {
    pub fn role(&self) -> Result<TabRole, ImportError> {
        let by_id = self.outputs.first().and_then(|output| TabRole::with_id(&output.id));
        let letter = self.name.as_deref().and_then(|name| "ABCD".find(name.chars().next_back()?));
        match self.kind.as_deref().unwrap_or("image") {
            "common" => Ok(TabRole::Common),
            "buffer" => by_id
                .filter(|role| *role != TabRole::Cube)
                .or(letter.map(|index| TabRole::Buffer(index as u8)))
                .ok_or_else(|| ImportError::Invalid("it has a buffer that is none of Buffers A to D".into())),
            "cubemap" => Ok(TabRole::Cube),
            "image" => Ok(TabRole::Image),
            "sound" => Ok(TabRole::Sound),
            other => Err(ImportError::Invalid(format!("it has a tab of the unknown type `{other}`"))),
        }
    }
}

impl Input {
    pub fn kind(&self) -> &str {
        self.ctype.as_deref().or(self.kind.as_deref()).unwrap_or_default()
    }

    /// The path of its file on the site, or a whole address.
    pub fn source(&self) -> &str {
        self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default()
    }

    /// The tab that it reads, by its id or else by the name of its preview picture, such as `buffer00.png`.
    pub fn tab(&self) -> Option<TabRole> {
        let preview = self.source().rsplit('/').next().unwrap_or_default();
        let by_preview = match preview.as_bytes() {
            [start @ .., digit @ b'0'..=b'3', b'.', b'p', b'n', b'g'] if start == b"buffer0" => {
                Some(TabRole::Buffer(digit - b'0'))
            }
            b"cubemap00.png" => Some(TabRole::Cube),
            _ => None,
        };
        TabRole::with_id(&self.id).or(by_preview)
    }
}

impl Sampler {
    pub fn flips(&self) -> bool {
        self.vflip == "true" || self.vflip == true
    }
}

/// The shaders in a record of the API, in an export of one shader or many, or in a list of records.
pub fn parse(json: &[u8]) -> Result<Vec<Record>, ImportError> {
    let invalid =
        |problem: String| ImportError::Invalid(format!("this is not a Shadertoy record: {problem}"));
    let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
    let mut whole: Value = serde_json::from_slice(json).map_err(|error| match Format::of(json) {
        Some(format) if format.is_text() => invalid(format!("it is {format}; save it as UTF-8")),
        Some(format) => invalid(format!("it is {format}")),
        None => invalid(error.to_string()),
    })?;
    if let Some(message) = whole.get("Error").and_then(Value::as_str) {
        return Err(invalid(format!("it is the API's message \"{message}\"")));
    }
    // The export of a whole account wraps its list.
    let list = match whole.get_mut("shaders").map(Value::take).unwrap_or(whole) {
        Value::Array(list) if list.is_empty() => return Err(invalid("its list of shaders is empty".into())),
        Value::Array(list) => list,
        one => vec![one],
    };
    let read = |mut value: Value| {
        let inner = value.get_mut("Shader").map(Value::take).unwrap_or(value);
        Record::deserialize(inner).map_err(|error| invalid(error.to_string()))
    };
    let mut records = list.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    hide_secret_ids(&mut records);
    Ok(records)
}

/// Removes the ids of the file's private and unlisted shaders from every shader in it. A shader's first comment often
/// has its own address, and a fork's description that of the original.
fn hide_secret_ids(records: &mut [Record]) {
    let secret = records.iter().filter(|record| !record.info.is_public());
    let secrets = Secrets::new(secret.filter_map(|record| record.info.id.as_deref()));
    for Record { info, tabs } in records {
        let credits = [&mut info.name, &mut info.description].into_iter().flatten();
        for text in credits.chain(tabs.iter_mut().map(|tab| &mut tab.code)) {
            *text = secrets.hide(text);
        }
    }
}
