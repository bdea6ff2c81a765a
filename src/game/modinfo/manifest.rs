//! A manifest that has run, seen as the game sees it. It reads the heap and copies nothing.

use super::info::{Dependency, Scope};
use crate::{
    Chunk, Dialect, Error, Result,
    game::{
        data::{ITEM_COST, ROW_COST, Reader, Value, View},
        profile::Profile,
        sandbox::{Evaluation, Options, compile},
    },
    number,
};

pub const ROWS: &str = "configuration_options";

/// The state in which a manifest has run.
pub struct Ran {
    evaluation: Evaluation,
    /// What stopped the script, or kept it from starting.
    pub error: Option<Error>,
}

impl Ran {
    /// Runs `input` as a manifest, whatever its name.
    pub fn new(input: &[u8], options: &Options) -> Self {
        let options = &Options { profile: Some(Profile::Modinfo), ..options.clone() };
        compile(input, options).map_or_else(Self::failed, |chunk| Self::of_chunk(&chunk, options))
    }

    pub fn of_chunk(chunk: &Chunk, options: &Options) -> Self {
        Evaluation::new(chunk, options)
            .map_or_else(Self::failed, |evaluation| Self { error: evaluation.error().cloned(), evaluation })
    }

    /// A manifest that set nothing.
    pub fn failed(error: Error) -> Self {
        let options = Options::default();
        let empty = compile(b"", &options).and_then(|chunk| Evaluation::new(&chunk, &options));
        Self {
            evaluation: empty.expect("an empty script runs within the default limits"),
            error: Some(error),
        }
    }

    pub fn manifest(&self) -> Manifest<'_> {
        let reader = self.evaluation.reader();
        Manifest { keys: Keys::new(&reader), reader, error: self.error.as_ref() }
    }
}

pub struct Manifest<'vm> {
    pub reader: Reader<'vm>,
    pub keys: Keys<'vm>,
    pub error: Option<&'vm Error>,
}

impl<'vm> Manifest<'vm> {
    pub fn global(&self, name: &str) -> View<'vm> {
        self.reader.field(self.reader.globals(), name)
    }

    /// A string or a number as text, and anything else as `""`.
    pub fn text(&self, value: View<'vm>) -> Result<String> {
        Ok(self.reader.text(value)?.unwrap_or_default().into_owned())
    }

    /// The global that holds the API version.
    pub fn api_version_name(&self) -> &'static str {
        if self.global("api_version_dst").is_nil() { "api_version" } else { "api_version_dst" }
    }

    /// The version as the game keeps it: trimmed, and in lower case.
    pub fn version(&self, value: View<'vm>) -> Result<String> {
        let text = if value.is_text() { value.to_text() } else { Default::default() };
        let is_ink = |&byte: &u8| !number::is_space(byte);
        let start = text.iter().position(is_ink).unwrap_or(0);
        let trimmed = &text[start..text.iter().rposition(is_ink).map_or(0, |last| last + 1)];
        Ok(self.reader.decode(&trimmed.to_ascii_lowercase())?.into_owned())
    }

    pub fn priority(&self) -> f64 {
        let value = self.global("priority");
        let number = value.number().or_else(|| number::parse(value.bytes()?, Dialect::Lua51));
        number.filter(|number| !number.is_nan()).map_or(0.0, |number| number.clamp(f64::MIN, f64::MAX) + 0.0)
    }

    pub fn scope(&self) -> Scope {
        match ["client_only_mod", "all_clients_require_mod"].map(|name| self.global(name).is_truthy()) {
            [true, _] => Scope::Client,
            [false, true] => Scope::Everyone,
            [false, false] => Scope::Server,
        }
    }

    pub fn is_dst_compatible(&self) -> bool {
        self.global("dst_compatible").as_boolean() != Some(false)
    }

    /// The game ignores those of a client-only mod.
    pub fn dependency_list(&self) -> View<'vm> {
        if self.scope() == Scope::Client { View::NIL } else { self.global("mod_dependencies") }
    }

    pub fn dependencies(&self) -> Result<Vec<Dependency>> {
        let reader = &self.reader;
        let dependency = |entry| {
            reader.charge(ROW_COST).and(reader.keep(size_of::<Dependency>()))?;
            let workshop = reader.text(reader.field(entry, "workshop"))?.map(String::from);
            let mut dependency = Dependency { workshop, folders: Vec::new(), names: Vec::new() };
            for (key, is_name) in reader.pairs(entry, ITEM_COST)? {
                if key.bytes().is_some_and(|key| key != b"workshop") {
                    reader.keep(size_of::<String>() + key.to_text().len())?;
                    let list =
                        if is_name.is_truthy() { &mut dependency.names } else { &mut dependency.folders };
                    list.push(self.text(key)?);
                }
            }
            Ok(dependency)
        };
        self.dependency_list().items().filter(|entry| entry.is_table()).map(dependency).collect()
    }

    /// `icon_atlas` and `icon`, if both are set.
    pub fn icon_names(&self) -> Option<[View<'vm>; 2]> {
        let names = ["icon_atlas", "icon"].map(|name| self.global(name));
        names.iter().all(|name| !name.is_nil() && !name.is_empty_string()).then_some(names)
    }
}

/// The names of the fields of rows and choices, looked up once.
pub struct Keys<'vm> {
    name: View<'vm>,
    label: View<'vm>,
    client: View<'vm>,
    default: View<'vm>,
    options: View<'vm>,
    pub hover: View<'vm>,
    pub description: View<'vm>,
    pub data: View<'vm>,
}

/// An item of `configuration_options`.
pub struct Row<'vm> {
    pub name: View<'vm>,
    pub label: View<'vm>,
    pub default: View<'vm>,
    pub options: View<'vm>,
    pub is_client: bool,
}

impl<'vm> Keys<'vm> {
    pub fn new(reader: &Reader<'vm>) -> Self {
        Self {
            name: reader.key("name"),
            label: reader.key("label"),
            client: reader.key("client"),
            default: reader.key("default"),
            options: reader.key("options"),
            hover: reader.key("hover"),
            description: reader.key("description"),
            data: reader.key("data"),
        }
    }

    #[inline]
    pub fn name(&self, row: View<'vm>) -> View<'vm> {
        row.get(self.name)
    }

    #[inline]
    pub fn row(&self, row: View<'vm>) -> Row<'vm> {
        Row {
            name: self.name(row),
            label: row.get(self.label),
            default: row.get(self.default),
            options: row.get(self.options),
            is_client: row.get(self.client).is_truthy(),
        }
    }

    /// Whether the row has exactly one choice, whose description is `""`.
    pub fn is_header(&self, row: &Row<'vm>) -> bool {
        let mut choices = row.options.items();
        choices.next().is_some_and(|first| first.get(self.description).is_empty_string())
            && choices.next().is_none()
    }
}

impl<'vm> Row<'vm> {
    pub fn is_shown(&self) -> bool {
        self.name.is_truthy() && self.options.is_truthy() && !self.default.is_nil()
    }

    /// Whether there is something to choose. Titles and spacers have no name or one choice, and their
    /// defaults mean nothing.
    pub fn is_setting(&self) -> bool {
        self.name.is_truthy() && !self.name.is_empty_string() && self.options.items().nth(1).is_some()
    }

    pub fn shown_label(&self) -> View<'vm> {
        if self.label.is_truthy() { self.label } else { self.name }
    }
}
