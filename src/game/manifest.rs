//! A manifest that has run, seen as the game sees it. It reads the heap and copies nothing.

use super::{Evaluation, Options, compile};
use crate::{
    Chunk, Encoding, Error, Limits, Result, number,
    vm::{self, Gc, Table, Unpacked, Value, Vm},
};
use std::{borrow::Cow, fmt};

/// The steps that looking at one row, and at one item of any other list, costs. A script can use one
/// long list a million times, so reading is metered like running.
pub(super) const ROW_COST: usize = 60;
pub(super) const ITEM_COST: usize = 12;
/// How many bytes of a script's string a message quotes.
const MAX_QUOTED: usize = 80;

pub(super) struct Manifest {
    evaluation: Evaluation,
    /// What stopped the script, or kept it from starting.
    pub error: Option<Error>,
    pub encoding: Encoding,
    pub keys: Keys,
}

/// The names of the fields of rows and choices, looked up once.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    name: Value,
    label: Value,
    hover: Value,
    client: Value,
    default: Value,
    options: Value,
    description: Value,
    data: Value,
}

/// An item of `configuration_options`.
pub(super) struct Row {
    pub name: Value,
    pub label: Value,
    pub hover: Value,
    pub default: Value,
    pub options: Value,
    pub is_client: bool,
}

/// An item of a row's `options`.
pub(super) struct Choice {
    pub description: Value,
    pub data: Value,
    pub hover: Value,
}

impl Manifest {
    /// Runs `chunk`. If there is none, or it cannot start, the manifest is empty and has that error.
    pub fn new(chunk: Result<Chunk>, options: &Options) -> Self {
        chunk.and_then(|chunk| Self::run(&chunk, options)).unwrap_or_else(Self::failed)
    }

    pub fn failed(error: Error) -> Self {
        let options = Options::default();
        let empty = compile(b"", &options).and_then(|chunk| Self::run(&chunk, &options));
        Self { error: Some(error), ..empty.expect("an empty script runs within the default limits") }
    }

    fn run(chunk: &Chunk, options: &Options) -> Result<Self> {
        let mut evaluation = Evaluation::new(chunk, options)?;
        let error = evaluation.error().cloned();
        let keys = Keys::new(&mut evaluation.vm)
            .map_err(|fault| error.clone().unwrap_or_else(|| Error::limit(fault, &options.limits)))?;
        Ok(Self { evaluation, error, encoding: options.encoding, keys })
    }

    pub fn vm(&mut self) -> &mut Vm {
        &mut self.evaluation.vm
    }

    pub fn limits(&self) -> &Limits {
        &self.evaluation.vm.limits
    }

    pub fn global(&self, name: &str) -> Value {
        self.field(self.evaluation.vm.globals.into(), name)
    }

    /// Nil unless `value` is a table.
    pub fn field(&self, value: Value, name: &str) -> Value {
        value.as_table().map_or(Value::NIL, |table| self.evaluation.vm.get_field(table, name))
    }

    /// The global that holds the API version.
    pub fn api_version_name(&self) -> &'static str {
        if self.global("api_version_dst").is_nil() { "api_version" } else { "api_version_dst" }
    }

    pub fn is_client_only(&self) -> bool {
        self.global("client_only_mod").is_truthy()
    }

    pub fn is_dst_compatible(&self) -> bool {
        self.global("dst_compatible") != Value::FALSE
    }

    /// The game ignores those of a client-only mod.
    pub fn dependencies(&self) -> Value {
        if self.is_client_only() { Value::NIL } else { self.global("mod_dependencies") }
    }

    /// `icon_atlas` and `icon`, if both are set.
    pub fn icon_names(&self) -> Option<[Value; 2]> {
        let names = ["icon_atlas", "icon"].map(|name| self.global(name));
        names.iter().all(|&name| !name.is_nil() && !is_empty_string(name)).then_some(names)
    }
}

impl Keys {
    fn new(vm: &mut Vm) -> vm::Result<Self> {
        Ok(Self {
            name: vm.string("name")?,
            label: vm.string("label")?,
            hover: vm.string("hover")?,
            client: vm.string("client")?,
            default: vm.string("default")?,
            options: vm.string("options")?,
            description: vm.string("description")?,
            data: vm.string("data")?,
        })
    }

    #[inline]
    pub fn row(&self, row: Value) -> Row {
        let get = |key| get(row, key);
        Row {
            name: get(self.name),
            label: get(self.label),
            hover: get(self.hover),
            default: get(self.default),
            options: get(self.options),
            is_client: get(self.client).is_truthy(),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn choice(&self, choice: Value) -> Choice {
        Choice {
            description: get(choice, self.description),
            data: self.data(choice),
            hover: get(choice, self.hover),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn data(&self, choice: Value) -> Value {
        get(choice, self.data)
    }

    /// Whether a row that is shown is a header.
    pub fn is_header(&self, row: &Row) -> bool {
        let mut choices = items(row.options);
        choices.next().is_some_and(|first| is_empty_string(get(first, self.description)))
            && choices.next().is_none()
    }
}

impl Row {
    pub fn is_shown(&self) -> bool {
        self.name.is_truthy() && self.options.is_truthy() && !self.default.is_nil()
    }

    /// Whether there is something to choose. Titles and spacers have no name or one choice, and their
    /// defaults mean nothing.
    pub fn is_setting(&self) -> bool {
        self.name.is_truthy() && !is_empty_string(self.name) && items(self.options).nth(1).is_some()
    }

    pub fn shown_label(&self) -> Value {
        if self.label.is_truthy() { self.label } else { self.name }
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn get(table: Value, key: Value) -> Value {
    table.as_table().map_or(Value::NIL, |table| table.get(key))
}

fn is_empty_string(value: Value) -> bool {
    value.as_string().is_some_and(|string| string.bytes().is_empty())
}

/// Whether `..` takes the value.
#[inline(always)]
pub(super) fn is_text(value: Value) -> bool {
    value.as_string().is_some() || value.as_number().is_some()
}

/// Whether `value.field` is no error. A string has no fields of the game's, but it can be asked.
pub(super) fn is_indexable(value: Value) -> bool {
    value.as_table().is_some() || value.as_string().is_some()
}

/// What `ipairs` gives; nothing unless `list` is a table.
#[inline(always)]
pub(super) fn items(list: Value) -> impl Iterator<Item = Value> {
    let list = list.as_table();
    (1..).map_while(move |key| list?.get_integer(key).present())
}

/// What `pairs` gives, paid for at `cost` steps a slot; nothing unless `table` is a table.
pub(super) fn pairs(
    vm: &mut Vm,
    table: Value,
    cost: usize,
) -> vm::Result<impl Iterator<Item = (Value, Value)> + use<>> {
    let table = table.as_table();
    let slots = |table: Gc<Table>| table.items().len() + table.entries().len();
    vm.charge(table.map_or(0, slots).saturating_mul(cost))?;
    let mut cursor = 0;
    Ok(std::iter::from_fn(move || table?.next(&mut cursor)))
}

/// What `tostring` gives, without an address.
pub(super) fn to_text<'a>(value: Value) -> Cow<'a, [u8]> {
    match value.unpack() {
        Unpacked::String(string) => string.bytes().into(),
        Unpacked::Number(number) => {
            let mut text = Vec::new();
            number::write(number, &mut text);
            text.into()
        }
        Unpacked::Boolean(truth) => if truth { "true" } else { "false" }.as_bytes().into(),
        _ => value.type_name().as_bytes().into(),
    }
}

/// Shows a script's value in a message, briefly.
#[derive(Clone, Copy)]
pub(super) struct Quoted(pub Value, pub Encoding);

impl fmt::Display for Quoted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = to_text(self.0);
        // A few bytes more than are shown, so that no character is cut in half.
        let text = self.1.decode(&bytes[..bytes.len().min(MAX_QUOTED + 8)]).0;
        match self.0.unpack() {
            Unpacked::String(_) => write!(out, "\"{}\"", Brief(&text)),
            Unpacked::Nil | Unpacked::Boolean(_) | Unpacked::Number(_) => out.write_str(&text),
            _ => write!(out, "a {text}"),
        }
    }
}

/// Shows the start of a script's text in a message, on one line.
pub(super) struct Brief<'a>(pub &'a str);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.floor_char_boundary(MAX_QUOTED));
        write!(out, "{}{}", shown.replace('\n', "\\n"), if rest.is_empty() { "" } else { "..." })
    }
}
