//! Looks words up in the manual, so that the editor explains whatever the manual does.
//!
//! A table row explains the words that its first cell sets as code. A sentence explains those that it
//! mentions. A key counts as a form's if the row, its table's header or, failing those, its section mentions
//! that form.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::compile::surface::{self, Production};

/// The pages that describe the language, one after another. `build.rs` gathers them.
const PAGES: &str = include_str!(concat!(env!("OUT_DIR"), "/manual.md"));

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let prose: String = PAGES.split("```").step_by(2).collect();
    prose.replace("\r\n", "\n").split("\n#").map(Section::new).collect()
});

/// The text from one heading to the next.
struct Section {
    heading: String,
    /// Each word that it sets as code.
    words: HashSet<String>,
    rows: Vec<Row>,
    sentences: Vec<String>,
}

struct Row {
    /// The first row of its table.
    header: String,
    /// At least two.
    cells: Vec<String>,
}

impl Section {
    fn new(text: &str) -> Self {
        let (mut rows, mut sentences) = (Vec::new(), Vec::new());
        for block in without_links(text).split("\n\n").skip(1).map(str::trim) {
            if block.starts_with('|') {
                let header = block.lines().next().unwrap_or_default();
                let all = block.lines().skip(2).map(|line| Row { header: header.into(), cells: cells(line) });
                rows.extend(all.filter(|row| row.cells.len() >= 2));
            } else {
                let items = block.trim_start_matches("- ").split("\n- ").map(crate::text::one_line);
                sentences.extend(
                    items.flat_map(|item| {
                        Vec::from_iter(item.split_inclusive(". ").map(|it| it.trim().into()))
                    }),
                );
            }
        }
        let heading = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']).into();
        Self { heading, words: words(text).map(String::from).collect(), rows, sentences }
    }
}

impl Row {
    fn meaning(&self) -> &str {
        &self.cells[self.cells.len() - 1]
    }

    fn explains(&self, word: &str) -> bool {
        mentions(&self.cells[0], word) && !self.meaning().is_empty()
    }

    /// Whether its header, or a cell between its first and its last, mentions the form.
    fn is_about(&self, head: &str) -> bool {
        self.cells[1..self.cells.len() - 1].iter().chain([&self.header]).any(|text| mentions(text, head))
    }
}

fn cells(line: &str) -> Vec<String> {
    let inside = line.trim().trim_matches('|').replace("\\|", "\0");
    inside.split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

/// `text` with each `[label](target)` reduced to its label, since targets are relative to the manual.
fn without_links(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("](") {
        let (outside, label) = before.rsplit_once('[').unwrap_or((before, ""));
        plain.extend([outside, label]);
        rest = after.split_once(')').map_or(after, |(_, rest)| rest);
    }
    plain + rest
}

/// What `text` sets as code.
fn code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    code(text).flat_map(|code| code.split([' ', '(', ')', '[', ']'])).filter(|word| !word.is_empty())
}

pub fn mentions(text: &str, word: &str) -> bool {
    words(text).any(|other| other == word)
}

fn rows() -> impl Iterator<Item = &'static Row> {
    SECTIONS.iter().flat_map(|section| &section.rows)
}

fn sentences() -> impl Iterator<Item = &'static str> {
    SECTIONS.iter().flat_map(|section| &section.sentences).map(String::as_str)
}

/// What a form is.
pub fn form(&Production { head, parent, .. }: &Production) -> Option<&'static str> {
    let is_here = |row: &&Row| parent.map_or(row.cells[1].is_empty(), |parent| row.is_about(parent));
    let glossary = || rows().filter(|row| row.header.starts_with("| Form | In |") && row.explains(head));
    let introduces = |sentence: &&str| {
        let opening = sentence.split('`').next().unwrap_or_default();
        matches!(opening, "" | "A " | "An ") && words(sentence).next() == Some(head)
    };
    let is_listed = |row: &&Row| words(&row.cells[0]).next() == Some(head) && row.explains(head);
    (glossary().find(is_here).or_else(|| glossary().next()).map(Row::meaning))
        .or_else(|| sentences().find(introduces))
        .or_else(|| rows().find(is_listed).map(Row::meaning))
        .or_else(|| sentences().find(|sentence| mentions(sentence, head)))
}

/// What a key of a form means. A child such as `set` may borrow the keys of a form that can hold it.
pub fn key(form: &Production, key: &str) -> Option<&'static str> {
    let anywhere = || {
        surface::grammar()
            .into_iter()
            .filter(|it| it.head == form.head)
            .find_map(|it| key_of(it.parent?, key))
    };
    key_of(form.head, key).or_else(|| key_of(form.parent?, key)).or_else(anywhere)
}

fn key_of(head: &str, key: &str) -> Option<&'static str> {
    let key = format!(":{key}");
    let mentioning = || SECTIONS.iter().filter(|section| section.words.contains(&key));
    let sections = || mentioning().filter(|section| section.words.contains(head));
    let own = || sections().flat_map(|section| &section.rows).filter(|row| row.explains(&key));
    let is_glossary = |row: &&Row| row.header.starts_with("| Key | Of |") && row.explains(&key);
    let glossary = || mentioning().flat_map(|section| &section.rows).filter(is_glossary);
    let row = (glossary().find(|row| row.is_about(head)))
        .or_else(|| own().find(|row| row.is_about(head)))
        .or_else(|| glossary().find(|row| row.cells[1] == "Any form"))
        .or_else(|| own().find(|row| row.cells.len() == 2 && code(&row.header).next().is_none()));
    // A form's own row may list its keys, with a few words on each.
    let clause = || {
        let rows = sections().flat_map(|section| &section.rows).filter(|row| mentions(&row.cells[0], head));
        rows.flat_map(|row| &row.cells[1..]).flat_map(|cell| cell.split("; ")).find(|it| mentions(it, &key))
    };
    let sentence = || sections().flat_map(|section| &section.sentences).find(|it| mentions(it, &key));
    row.map(Row::meaning).or_else(|| sentence().map(String::as_str)).or_else(clause)
}

/// What a member of an enum means as a value of `key`, if the manual says more than WebGPU does.
pub fn member(key: &str, word: &str) -> Option<&'static str> {
    let with_key = format!(":{key} {word}");
    // A plain word such as `vertex` means too many things to be looked up alone.
    let is_distinct = word.contains('-');
    let is_it = |code: &str| code.starts_with(&with_key) || is_distinct && code == word;
    let row = rows().find(|row| code(&row.cells[0]).any(is_it));
    row.map(Row::meaning).or_else(|| sentences().find(|sentence| code(sentence).any(is_it)))
}

/// The arguments of a function of expressions, and any notes on it.
pub fn function(name: &str) -> Option<String> {
    let row = rows()
        .find(|row| row.header.starts_with("| Functions |") && code(&row.cells[0]).any(|it| it == name))?;
    Some(format!("Arguments: {}\n\n{}", row.cells[1], row.cells[2..].concat()).trim_end().into())
}

/// What a name means in a shader, such as `samp`, `pngine.frame` or `key_down`. The second part is how the
/// manual writes it, with any arguments.
pub fn name(name: &str) -> Option<(&'static str, &'static str)> {
    let is_it = |code: &&str| code.split(['(', '[']).next() == Some(name);
    let mut tables = rows().filter(|row| !row.header.starts_with("| Functions |"));
    tables.find_map(|row| Some((row.meaning(), code(&row.cells[0]).find(is_it)?)))
}

/// What a field of an input means, as [`name`] gives it.
pub fn field(name: &str) -> Option<(&'static str, &'static str)> {
    let mut tables = rows().filter(|row| row.header.to_lowercase().contains("field |"));
    tables.find_map(|row| Some((row.meaning(), code(&row.cells[0]).find(|code| *code == name)?)))
}

/// The members that a form has in a shader, from the table that is headed ``| `HEAD` member |``.
pub fn members(head: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let header = format!("| `{head}` member |");
    let table = rows().filter(move |row| row.header.starts_with(&header));
    table.flat_map(|row| code(&row.cells[0]).map(|written| (leading_name(written), row.meaning())))
}

/// What any pass may use: each name, how the manual writes it, and its meaning.
pub fn pass_names() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let table = SECTIONS.iter().filter(|it| it.heading == "What a pass can name").flat_map(|it| &it.rows);
    let all = table
        .flat_map(|row| code(&row.cells[0]).map(|written| (leading_name(written), written, row.meaning())));
    // The rest are members, keys, declarations and patterns such as `prev_NAME`.
    all.filter(|(name, written, _)| {
        !name.is_empty()
            && !name.contains("NAME")
            && (name == written || written[name.len()..].starts_with('('))
    })
}

fn leading_name(written: &str) -> &str {
    written.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(written)
}

#[cfg(test)]
mod tests {
    use crate::compile::{functions, surface};

    #[test]
    fn the_manual_explains_every_form_key_and_function() {
        let mut unexplained: Vec<_> =
            functions().filter(|it| super::function(it).is_none()).map(String::from).collect();
        for form in &surface::grammar() {
            let surface::Production { head, types, .. } = form;
            unexplained.extend(super::form(form).is_none().then(|| head.to_string()));
            // The name of a limit says all that there is to say.
            let fields = types.iter().flat_map(|ty| ty.fields()).filter(|_| *head != "limits");
            let keys = fields.flat_map(|field| field.keys()).filter(|key| super::key(form, key).is_none());
            unexplained.extend(keys.map(|key| format!("{head} :{key}")));
        }
        assert!(unexplained.is_empty(), "docs/editors.md says how to explain {unexplained:?}");
    }
}
