//! A tree to text that is pleasant to edit, and parses back to the same tree.

use super::{Form, Item, Kind, Node, number, string};

/// The column at which lines are broken. Closing brackets and long atoms may pass it.
const WIDTH: usize = 100;
const INDENT: usize = 2;

/// Formats top-level forms as a document. Numbers must be finite: the others have no spelling.
pub fn print(forms: &[Node]) -> String {
    let mut printer = Printer::default();
    // The head of the previous form, if that took one line.
    let mut run = None;
    for node in forms {
        let line = flat(node, WIDTH);
        let head = line.as_ref().and(node.form()).map(|form| &form.head);
        if !printer.text.is_empty() && (head.is_none() || head != run) {
            printer.write("\n");
        }
        run = head;
        printer.node(node, 0);
        printer.write("\n");
    }
    printer.text
}

#[derive(Default)]
struct Printer {
    text: String,
    column: usize,
}

impl Printer {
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
        if self.column + 1 + width > WIDTH { self.new_line(indent) } else { self.pad(1) }
    }

    /// Writes `node` on a line that is indented by `indent`.
    fn node(&mut self, node: &Node, indent: usize) {
        match (flat(node, WIDTH.saturating_sub(self.column)), &node.kind) {
            (Some(line), _) => self.write(&line),
            (None, Kind::Form(form)) => self.form(form, indent + INDENT),
            (None, Kind::Vector { items, row }) => self.vector(items, *row as usize, indent + INDENT),
            (None, kind) => self.write(&atom(kind).unwrap_or_default()),
        }
    }

    fn form(&mut self, form: &Form, indent: usize) {
        self.write("(");
        self.write(&form.head);
        // Whether the next pair may join the current line, and that line's indentation.
        let (mut filling, mut line_indent) = (true, indent - INDENT);
        for item in &form.items {
            match item {
                Item::Child(child) => {
                    self.new_line(indent);
                    self.node(child, indent);
                    filling = false;
                }
                Item::Pair(pair) => {
                    let key = format!(":{} ", pair.key);
                    let line = flat(&pair.value, WIDTH.saturating_sub(indent + key.len()));
                    let width = key.len() + line.as_ref().map_or(opener_width(&pair.value), String::len);
                    if filling && self.column + 1 + width <= WIDTH {
                        self.pad(1);
                    } else {
                        self.new_line(indent);
                        line_indent = indent;
                    }
                    self.write(&key);
                    self.node(&pair.value, line_indent);
                    filling = line.is_some();
                }
            }
        }
        self.write(")");
    }

    fn vector(&mut self, items: &[Node], row: usize, indent: usize) {
        self.write("[");
        if let Some(columns) = columns(items, row) {
            self.table(items, &columns, indent);
        } else {
            let mut filling = false;
            for (index, item) in items.iter().enumerate() {
                let line = flat(item, WIDTH.saturating_sub(indent));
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
            let mut owed = 0;
            for (item, column) in row.iter().zip(columns) {
                let cell = atom(&item.kind).unwrap_or_default();
                let own = Column::of(&cell);
                self.pad(owed + column.whole - own.whole);
                self.write(&cell);
                owed = column.fraction - own.fraction + 1;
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
        let (cell, column) = (Column::of(&number::write(value)), &mut columns[index % row]);
        *column =
            Column { whole: column.whole.max(cell.whole), fraction: column.fraction.max(cell.fraction) };
    }
    Some(columns)
}

/// What must fit after its key, for a value that does not fit on one line.
fn opener_width(node: &Node) -> usize {
    match &node.kind {
        Kind::Vector { .. } => 1,
        Kind::String(value) if string::suits_raw(value) => string::RAW.len(),
        _ => WIDTH,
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
        Kind::Vector { .. } | Kind::Form(_) => return None,
    })
}

/// `node` on one line, if it belongs on one and takes at most `room` bytes.
fn flat(node: &Node, room: usize) -> Option<String> {
    let mut line = String::new();
    flatten(node, room, &mut line).map(|()| line)
}

/// Gives up as soon as the room is used, so that asking costs little however large `node` is.
fn flatten(node: &Node, room: usize, line: &mut String) -> Option<()> {
    let mut write = |text: &str| (line.len() + text.len() <= room).then(|| line.push_str(text));
    match &node.kind {
        Kind::String(value) if value.len() > room || string::suits_raw(value) => return None,
        Kind::Vector { items, row } if *row > 0 && items.len() > *row as usize => return None,
        // Siblings read better one under the other.
        Kind::Form(form) if form.children().take(room).filter_map(Node::form).nth(1).is_some() => {
            return None;
        }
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
            for item in &form.items {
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
