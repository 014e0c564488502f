//! A tree to text that is pleasant to edit, and parses back to the same tree.

use super::{Form, Item, Kind, Layout, Node, number, string};
use crate::text::one_line;

/// The column at which lines are broken. Closing brackets and long atoms may pass it.
const WIDTH: usize = 100;
const INDENT: usize = 2;

/// Formats top-level forms as a document. Numbers must be finite, since SJON has no infinity or NaN.
pub fn print(forms: &[Node]) -> String {
    let mut printer = Printer::new(WIDTH);
    // One-line forms with the same head get no blank line between them.
    let mut previous_head = None;
    for node in forms {
        let line = flat(node, WIDTH);
        let head = line.as_ref().and(node.form()).map(|form| &form.head);
        if !printer.text.is_empty() && (head.is_none() || head != previous_head) {
            printer.write("\n");
        }
        previous_head = head;
        printer.node(node, 0);
        printer.write("\n");
    }
    printer.text
}

/// Formats top-level forms and comments, with a blank line only where there is a [`Layout::NewLine`].
pub(super) fn print_paragraphs(nodes: &[Node], width: usize) -> String {
    let mut printer = Printer::new(width);
    let paragraphs = nodes.split(|node| node.layout() == Some(&Layout::NewLine));
    for paragraph in paragraphs.filter(|paragraph| !paragraph.is_empty()) {
        if !printer.text.is_empty() {
            printer.write("\n");
        }
        for node in paragraph {
            printer.node(node, 0);
            printer.write("\n");
        }
    }
    printer.text
}

struct Printer {
    text: String,
    column: usize,
    width: usize,
}

impl Printer {
    fn new(width: usize) -> Self {
        Self { text: String::new(), column: 0, width }
    }

    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column = text.rfind('\n').map_or(self.column + text.len(), |at| text.len() - at - 1);
    }

    fn pad(&mut self, spaces: usize) {
        self.text.extend(std::iter::repeat_n(' ', spaces));
        self.column += spaces;
    }

    fn new_line(&mut self, indent: usize) {
        self.write("\n");
        self.pad(indent);
    }

    /// Moves to where `width` more columns go: after a space if they fit, else on a new line.
    fn make_room(&mut self, width: usize, indent: usize) {
        if self.column + 1 + width > self.width { self.new_line(indent) } else { self.pad(1) }
    }

    /// Writes `node` on a line that is indented by `indent`.
    fn node(&mut self, node: &Node, indent: usize) {
        match (flat(node, self.width.saturating_sub(self.column)), &node.kind) {
            (Some(line), _) => self.write(&line),
            (None, Kind::Form(form)) => self.form(form, indent + INDENT),
            (None, Kind::Vector { items, .. }) if items.iter().any(breaks_line) => self.rows(items, indent),
            (None, Kind::Layout(Layout::Comment(text))) => {
                self.write(format!("; {}", one_line(text)).trim_end())
            }
            (None, Kind::Vector { items, row }) => self.vector(items, *row as usize, indent + INDENT),
            (None, kind) => self.write(&atom(kind).unwrap_or_default()),
        }
    }

    fn form(&mut self, form: &Form, indent: usize) {
        self.write("(");
        self.write(&form.head);
        // Whether the next pair may join the current line.
        let mut filling = true;
        let mut line_indent = indent - INDENT;
        let mut child_stays_on_line = false;
        let mut ends_in_comment = false;
        for item in &form.items {
            match item {
                Item::Child(child) if child.layout() == Some(&Layout::NewLine) => filling = false,
                Item::Child(child) if child.layout() == Some(&Layout::SameLine) => child_stays_on_line = true,
                Item::Child(child) => {
                    let room = self.width.saturating_sub(self.column + 1);
                    if child_stays_on_line && !ends_in_comment && flat(child, room).is_some() {
                        self.pad(1);
                    } else {
                        self.new_line(indent);
                    }
                    self.node(child, indent);
                    filling = false;
                    child_stays_on_line = false;
                    ends_in_comment = is_comment(child);
                }
                Item::Pair(pair) => {
                    let key = format!(":{} ", pair.key);
                    let line = flat(&pair.value, self.width.saturating_sub(indent + key.len()));
                    let value_width = line.as_ref().map(String::len).or(opener_width(&pair.value));
                    let fits =
                        value_width.is_some_and(|width| self.column + 1 + key.len() + width <= self.width);
                    if filling && fits {
                        self.pad(1);
                    } else {
                        self.new_line(indent);
                        line_indent = indent;
                    }
                    self.write(&key);
                    self.node(&pair.value, line_indent);
                    filling = line.is_some();
                    ends_in_comment = false;
                }
            }
        }
        if ends_in_comment {
            self.new_line(indent);
        }
        self.write(")");
    }

    /// Writes a vector that has its own line breaks, with its closing bracket on a line of its own.
    fn rows(&mut self, items: &[Node], indent: usize) {
        self.write("[");
        let mut starts_row = true;
        let mut spaces = 0;
        for item in items {
            match item.layout() {
                Some(Layout::NewLine) => starts_row = true,
                Some(Layout::Gap) => spaces = 3,
                _ => {
                    if starts_row {
                        self.new_line(indent + INDENT);
                    } else {
                        self.pad(if is_comment(item) { 2 } else { spaces });
                    }
                    self.node(item, indent + INDENT);
                    starts_row = is_comment(item);
                    spaces = 1;
                }
            }
        }
        self.new_line(indent);
        self.write("]");
    }

    fn vector(&mut self, items: &[Node], row: usize, indent: usize) {
        self.write("[");
        if let Some(columns) = columns(items, row) {
            self.table(items, &columns, indent);
        } else {
            let mut filling = false;
            for (index, item) in items.iter().enumerate() {
                let line = flat(item, self.width.saturating_sub(indent));
                match &line {
                    Some(line) if filling && (row == 0 || index % row != 0) => {
                        self.make_room(line.len(), indent)
                    }
                    _ => self.new_line(indent),
                }
                match &line {
                    Some(line) => self.write(line),
                    None => self.node(item, indent),
                }
                filling = line.is_some();
            }
        }
        self.write("]");
    }

    fn table(&mut self, items: &[Node], columns: &[Column], indent: usize) {
        for row in items.chunks(columns.len()) {
            self.new_line(indent);
            // Padding is written only when a cell follows it, so no line ends in spaces.
            let mut pending_spaces = 0;
            for (item, column) in row.iter().zip(columns) {
                let cell = atom(&item.kind).unwrap_or_default();
                let own = Column::of(&cell);
                self.pad(pending_spaces + column.whole - own.whole);
                self.write(&cell);
                pending_spaces = column.fraction - own.fraction + 1;
            }
        }
    }
}

/// The widths on each side of a column's decimal points.
#[derive(Clone, Copy, Default)]
struct Column {
    whole: usize,
    fraction: usize,
}

impl Column {
    fn of(cell: &str) -> Self {
        let whole = cell.find(['.', 'e']).unwrap_or(cell.len());
        Self { whole, fraction: cell.len() - whole }
    }
}

/// The columns for `items` in rows of `row`, if rows are asked for and the items are all numbers.
fn columns(items: &[Node], row: usize) -> Option<Vec<Column>> {
    let mut columns = vec![Column::default(); row.min(items.len())];
    if columns.is_empty() {
        return None;
    }
    for (index, item) in items.iter().enumerate() {
        let Kind::Number(value) = item.kind else { return None };
        let cell = Column::of(&number::write(value));
        let column = &mut columns[index % row];
        *column =
            Column { whole: column.whole.max(cell.whole), fraction: column.fraction.max(cell.fraction) };
    }
    Some(columns)
}

fn is_comment(node: &Node) -> bool {
    matches!(node.layout(), Some(Layout::Comment(_)))
}

fn breaks_line(node: &Node) -> bool {
    is_comment(node) || node.layout() == Some(&Layout::NewLine)
}

/// The width of the bracket or the quotes that open a value of several lines, if those can end a line.
fn opener_width(node: &Node) -> Option<usize> {
    match &node.kind {
        Kind::Vector { .. } => Some(1),
        Kind::String(value) if string::suits_raw(value) => Some(string::RAW.len()),
        _ => None,
    }
}

fn atom(kind: &Kind) -> Option<String> {
    Some(match kind {
        Kind::Nil | Kind::Error => "nil".into(),
        Kind::Bool(value) => value.to_string(),
        Kind::Number(value) => number::write(*value),
        Kind::Quantity(value, unit) => number::write_quantity(*value, unit),
        Kind::Symbol(text) | Kind::Date(text) => text.to_string(),
        Kind::Keyword(key) => format!(":{key}"),
        Kind::String(value) => string::write(value),
        Kind::Layout(Layout::Hex(value)) => format!("{value:#X}"),
        Kind::Vector { .. } | Kind::Form(_) | Kind::Layout(_) => return None,
    })
}

/// Whether `form` has two child forms that read better one under the other. Looks at no more than `most` children.
fn has_stacked_children(form: &Form, most: usize) -> bool {
    let children = || form.children().take(most);
    let on_same_line = children().filter(|child| child.layout() == Some(&Layout::SameLine)).count();
    children().filter_map(Node::form).nth(1 + on_same_line).is_some()
}

/// `node` on one line, if it belongs on one and takes at most `room` bytes.
fn flat(node: &Node, room: usize) -> Option<String> {
    let mut line = String::new();
    flatten(node, room, &mut line).map(|()| line)
}

/// Appends `node` to `line`. Returns `None` as soon as that passes `room`, so a large node costs little.
fn flatten(node: &Node, room: usize, line: &mut String) -> Option<()> {
    let mut write = |text: &str| (line.len() + text.len() <= room).then(|| line.push_str(text));
    match &node.kind {
        Kind::String(value) if value.len() > room || string::suits_raw(value) => return None,
        Kind::Vector { items, row } if *row > 0 && items.len() > *row as usize => return None,
        Kind::Form(form) if has_stacked_children(form, room) => return None,
        Kind::Vector { items, .. } => {
            write("[")?;
            for (index, item) in items.iter().enumerate() {
                line.push_str(if index == 0 { "" } else { " " });
                flatten(item, room, line)?;
            }
            line.push(']');
        }
        Kind::Form(form) => {
            write("(")?;
            write(&form.head)?;
            for item in form.items.iter().filter(|item| item.node().layout() != Some(&Layout::SameLine)) {
                line.push(' ');
                match item {
                    Item::Child(child) => flatten(child, room, line)?,
                    Item::Pair(pair) => {
                        line.extend([":", &pair.key, " "]);
                        flatten(&pair.value, room, line)?;
                    }
                }
            }
            line.push(')');
        }
        kind => write(&atom(kind)?)?,
    }
    (line.len() <= room).then_some(())
}
