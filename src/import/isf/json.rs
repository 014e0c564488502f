//! Reads the JSON of a header.
//!
//! Headers are written by hand, so this forgives what hosts of ISF have let pass: a comma before a closing bracket, `//`
//! comments, line breaks in strings, and numbers such as `.5`. Each value keeps its place, for messages. `serde_json`
//! does neither.

use crate::limits::ISF_HEADER_DEPTH;

/// A value, and the byte of the file at which it starts.
#[derive(Debug)]
pub struct Json {
    pub at: usize,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// What is wrong at one byte of the file.
#[derive(Debug)]
pub struct Mistake {
    pub at: usize,
    pub problem: String,
}

impl Json {
    /// Reads all of `text` from the byte `start` on.
    pub fn parse(text: &str, start: usize) -> Result<Self, Mistake> {
        let mut reader = Reader { text, at: start };
        let json = reader.value(0)?;
        reader.eat(',');
        if reader.rest().is_empty() { Ok(json) } else { Err(reader.unexpected("the end of the header")) }
    }

    /// The member of an object. Of two with one key, the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().rfind(|(name, _)| name == key).map(|(_, json)| json)
    }

    /// The text of a member, if it has one.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The items of a member, if it is a list.
    pub fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The number of a member, if it has one.
    pub fn number_of(&self, key: &str) -> Option<f64> {
        self.get(key)?.number()
    }

    pub fn members(&self) -> &[(String, Self)] {
        if let Value::Object(members) = &self.value { members } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    /// Its truth, if it is a boolean or a number.
    pub fn truth(&self) -> Option<bool> {
        if let Value::Bool(truth) = self.value {
            Some(truth)
        } else {
            self.number().map(|number| number != 0.0)
        }
    }

    pub fn mistake(&self, problem: impl Into<String>) -> Mistake {
        Mistake { at: self.at, problem: problem.into() }
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Json, Mistake> {
        let first = self.rest().chars().next();
        let at = self.at;
        if depth > ISF_HEADER_DEPTH {
            return Err(Mistake {
                at,
                problem: format!("the header passes the limit of {ISF_HEADER_DEPTH} levels"),
            });
        }
        let value = match first {
            Some('"') => Value::Text(self.string()?),
            Some('[') => Value::List(self.sequence(']', |reader| reader.value(depth + 1))?),
            Some('{') => Value::Object(self.sequence('}', |reader| reader.member(depth + 1))?),
            _ => self.word()?,
        };
        Ok(Json { at, value })
    }

    /// Reads from an opening bracket to `close`.
    fn sequence<T>(
        &mut self,
        close: char,
        item: impl Fn(&mut Self) -> Result<T, Mistake>,
    ) -> Result<Vec<T>, Mistake> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && !self.rest().starts_with(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(String, Json), Mistake> {
        if !self.rest().starts_with('"') {
            return Err(self.unexpected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.eat(':') { Ok((key, self.value(depth)?)) } else { Err(self.unexpected("`:`")) }
    }

    fn string(&mut self) -> Result<String, Mistake> {
        let at = self.at;
        let mistake = |problem: &str| Mistake { at, problem: problem.into() };
        let mut is_escaped = false;
        let length = self.text[at + 1..].find(|c| {
            let is_end = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        self.at += length.ok_or_else(|| mistake("this string of the header has no closing quote"))? + 2;
        serde_json::from_str(&self.text[at..self.at].replace(char::is_control, " ")).map_err(|_| {
            mistake("this string of the header has an escape that JSON lacks; write a backslash as `\\\\`")
        })
    }

    /// Reads a number, `true`, `false` or `null`.
    fn word(&mut self) -> Result<Value, Mistake> {
        let mut words =
            self.rest().split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '+' | '-'));
        let word = words.next().unwrap_or_default();
        let value = match (word, word.parse::<f64>()) {
            ("null", _) => Value::Null,
            ("true" | "false", _) => Value::Bool(word == "true"),
            (_, Ok(number)) if number.is_finite() => Value::Number(number),
            _ => return Err(self.unexpected("a value")),
        };
        self.at += word.len();
        Ok(value)
    }

    /// Skips spaces and comments, and returns what follows them.
    fn rest(&mut self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
        }
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, symbol: char) -> bool {
        let is_next = self.rest().starts_with(symbol);
        self.at += usize::from(is_next);
        is_next
    }

    fn unexpected(&mut self, expected: &str) -> Mistake {
        let problem = match self.rest().chars().next() {
            Some(found) => format!("the header's JSON has `{found}` where it needs {expected}"),
            None => format!("the header's JSON ends where it needs {expected}"),
        };
        Mistake { at: self.at, problem }
    }
}
