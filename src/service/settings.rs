//! The options that every front end has. Each is declared here once: as a field, a flag, a member of a
//! request and a part of the schema.

use crate::{
    Encoding, Error, ErrorKind, Limits, Result, Spelling,
    game::{
        Code, Installed, Options, Profile,
        edit::refuse_rounding,
        server::{Files, Server},
    },
};
use serde_json::{Map, Value as Json};
use std::{path::Path, sync::Arc};

/// The type of an option, as a request gives it. The error is what follows the option's name in a message.
trait FromJson: Sized {
    fn from_json(value: &Json) -> Result<Self, String>;
}

fn expected(what: &str, value: &Json) -> String {
    let found = match value {
        Json::Null | Json::Bool(_) | Json::Number(_) => &value.to_string(),
        Json::String(_) => "a string",
        Json::Array(_) => "an array",
        Json::Object(_) => "an object",
    };
    format!("must be {what} (got {found})")
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(value: &Json) -> Result<Self, String> {
        T::from_json(value).map(Some)
    }
}

impl FromJson for String {
    fn from_json(value: &Json) -> Result<Self, String> {
        value.as_str().map(Self::from).ok_or_else(|| expected("a string", value))
    }
}

impl FromJson for bool {
    fn from_json(value: &Json) -> Result<Self, String> {
        value.as_bool().ok_or_else(|| expected("true or false", value))
    }
}

impl FromJson for u64 {
    fn from_json(value: &Json) -> Result<Self, String> {
        let whole =
            value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|it| it as Self);
        whole
            .or((value == "Infinity").then_some(Self::MAX))
            .ok_or_else(|| expected("a whole number from 0, or Infinity", value))
    }
}

impl FromJson for Vec<(String, Json)> {
    fn from_json(value: &Json) -> Result<Self, String> {
        Ok(value.as_object().ok_or_else(|| expected("a plain object", value))?.clone().into_iter().collect())
    }
}

impl FromJson for Vec<Code> {
    fn from_json(value: &Json) -> Result<Self, String> {
        value.as_array().ok_or_else(|| expected("an array of codes", value))?.iter().map(parsed).collect()
    }
}

impl FromJson for Profile {
    fn from_json(value: &Json) -> Result<Self, String> {
        parsed(value)
    }
}

impl FromJson for Encoding {
    fn from_json(value: &Json) -> Result<Self, String> {
        parsed(value)
    }
}

fn parsed<T: std::str::FromStr<Err = String>>(value: &Json) -> Result<T, String> {
    String::from_json(value)?.parse().map_err(|reason| format!("is an {reason}"))
}

/// Declares a struct of options, and how a request sets each by its name.
macro_rules! options {
    ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Debug, Default)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(default, rename_all = "camelCase"))]
        pub struct $name {
            $($(#[$inner])* pub $field: $kind,)*
        }

        impl $name {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            fn set(&mut self, field: &str, value: &Json) -> Option<Result<(), String>> {
                $(if field == stringify!($field) {
                    return Some(FromJson::from_json(value).map(|value| self.$field = value));
                })*
                None
            }
        }
    };
}

options! {
    /// What a file is, and what it may cost.
    #[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None, next_help_heading = "Kind and limits"))]
    Reading {
        /// What to call the input, such as modoverrides.lua, which decides its kind [default: its own name]
        #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
        file_name: Option<String>,
        /// Treat the file as modinfo, data, calls or lua [default: by its name, else by its text]
        #[cfg_attr(feature = "cli", arg(long, value_name = "PROFILE"))]
        r#as: Option<Profile>,
        /// The most bytes of source or bytecode [default: 8MiB]
        #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = size))]
        max_source: Option<u64>,
        /// The most work that a script may do, in steps of about one instruction [default: 100000000]
        #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT"))]
        max_steps: Option<u64>,
        /// The most bytes for the Lua heap, and for the tree while compiling [default: 128MiB]
        #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = size))]
        max_memory: Option<u64>,
        /// The most bytes of JSON and printed text [default: 64MiB]
        #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = size))]
        max_output: Option<u64>,
    }
}

options! {
    /// What a script sees.
    #[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None, next_help_heading = "Environment"))]
    Environment {
        /// The game's language: en, zh, zht, zhr, ru, ... [default: the cluster's, else en]
        #[cfg_attr(feature = "cli", arg(long, value_name = "CODE"))]
        locale: Option<String>,
        /// The name of the mod's folder, such as workshop-378160973 [default: from the path, else mod]
        #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
        folder_name: Option<String>,
        /// More globals for the script to start with
        #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=JSON", value_parser = assignment))]
        #[cfg_attr(test, schemars(with = "Map<String, Json>"))]
        set: Vec<(String, Json)>,
        /// How the bytes of strings are read as text: gbk, big5, windows-1251, ... [default: utf-8]
        #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
        #[cfg_attr(test, schemars(with = "Option<String>"))]
        encoding: Option<Encoding>,
    }
}

options! {
    /// What only one operation or two look at. On the command line these are its own arguments.
    Switches {
        /// For `compile`: leave out line numbers and the names of variables
        strip: bool,
        /// For `check`: the codes to leave out
        ignore: Vec<Code>,
        /// For world settings: write a key, a value or a preset that the game does not have
        force: bool,
    }
}

/// The options of a call that runs scripts.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct Settings {
    /// What a script sees.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub environment: Environment,
    /// What a file is, and what it may cost.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: Reading,
}

impl Reading {
    /// The options to parse a file with.
    pub fn options(&self) -> Options {
        let default = Options::default();
        let limits = |default: Limits| {
            let bytes = |given: Option<u64>, default| {
                given.map_or(default, |bytes| bytes.try_into().unwrap_or(usize::MAX))
            };
            Limits {
                source: bytes(self.max_source, default.source),
                steps: self.max_steps.unwrap_or(default.steps),
                memory: bytes(self.max_memory, default.memory),
                output: bytes(self.max_output, default.output),
            }
        };
        Options {
            profile: self.r#as,
            limits: limits(default.limits),
            world_limits: Some(limits(Options::WORLD_LIMITS)),
            file_name: self.file_name.clone().unwrap_or(default.file_name),
            ..default
        }
    }
}

impl Settings {
    /// The options to run a file with.
    pub fn options(&self) -> Options {
        let Environment { locale, folder_name, set, encoding } = self.environment.clone();
        let default = self.reading.options();
        Options {
            locale: locale.unwrap_or(default.locale),
            folder_name: folder_name.unwrap_or(default.folder_name),
            presets: set,
            encoding: encoding.unwrap_or_default(),
            ..default
        }
    }

    /// The server at `path`. `options` are those that [`Settings::options`] gave.
    pub fn server<'a>(
        &'a self,
        files: Arc<dyn Files>,
        path: &'a Path,
        installed: Option<&'a Installed>,
        options: &'a Options,
    ) -> Server<'a> {
        let Environment { locale, folder_name, .. } = &self.environment;
        Server {
            files,
            path,
            installed,
            options,
            locale: locale.as_deref(),
            folder_name: folder_name.as_deref(),
            file_name: self.reading.file_name.as_deref(),
        }
    }

    /// Reads `options` as a request gives them.
    pub fn parse(options: &Map<String, Json>, spelling: Spelling) -> Result<Self> {
        Ok(Self::from_json(options, spelling)?.0)
    }

    pub(super) fn from_json(members: &Map<String, Json>, spelling: Spelling) -> Result<(Self, Switches)> {
        let mut settings = Self::default();
        let mut switches = Switches::default();
        let fields = [Environment::FIELDS, Reading::FIELDS, Switches::FIELDS].into_iter().flatten();
        let spelled = |field: &&str| spelling.option(field.trim_start_matches("r#"));
        for (name, value) in members {
            let set = fields.clone().find(|field| spelled(field) == *name).and_then(|field| {
                let set =
                    settings.environment.set(field, value).or_else(|| settings.reading.set(field, value));
                set.or_else(|| switches.set(field, value))
            });
            let message = match set {
                Some(Err(reason)) if !value.is_null() => format!("the option {name} {reason}"),
                Some(_) => continue,
                None => {
                    let known: Vec<_> = fields.map(spelled).collect();
                    format!("unknown option {name:?}; the options are {}", known.join(", "))
                }
            };
            return Err(Error::new(ErrorKind::Usage, message));
        }
        Ok((settings, switches))
    }
}

#[cfg(feature = "cli")]
fn size(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "expected a size such as 4096, 512KiB or 8MiB")
}

/// `NAME=VALUE`, where the value is JSON or else a string.
pub fn assignment(text: &str) -> Result<(String, Json), Error> {
    let (name, value) =
        text.split_once('=').ok_or_else(|| Error::new(ErrorKind::Usage, "expected NAME=VALUE"))?;
    match serde_json::from_str(value) {
        Ok(json) => refuse_rounding(value.as_bytes()).map(|()| (name.into(), json)),
        Err(_) => Ok((name.into(), value.into())),
    }
}
