//! The options that messages recommend. They are data until a front end words them in its own terms.

use crate::Limit;

/// An option that gets past an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// Allow more of this.
    Raise(Limit),
    /// Run the file as ordinary Lua, with the standard library.
    RunAsLua,
    /// Decode strings in the encoding with this label.
    TryEncoding(&'static str),
    /// Say what the file is called, which decides its kind.
    NameTheFile,
    /// Make the edit although it looks like a mistake.
    Force,
}

/// How a front end names options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Spelling {
    /// `--max-steps`, `--as lua`
    #[default]
    Flag,
    /// `maxSteps`, `as: "lua"`
    CamelCase,
    /// `MaxSteps`, `As: "lua"`
    PascalCase,
    /// `max_steps`, `as_="lua"`
    SnakeCase,
}

impl Spelling {
    /// The name of the option whose words are joined by `_` in `name`.
    pub(crate) fn option(self, name: &str) -> String {
        let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
        let (first, rest) = name.split_once('_').unwrap_or((name, ""));
        let rest = rest.split_terminator('_').map(capitalised);
        match self {
            Self::Flag => format!("--{}", name.replace('_', "-")),
            Self::CamelCase => first.to_owned() + &rest.collect::<String>(),
            Self::PascalCase => capitalised(first) + &rest.collect::<String>(),
            Self::SnakeCase if name == "as" => "as_".into(),
            Self::SnakeCase => name.into(),
        }
    }

    fn setting(self, name: &str, value: &str) -> String {
        match self {
            Self::Flag => format!("`{} {value}`", self.option(name)),
            Self::CamelCase | Self::PascalCase => format!("`{}: \"{value}\"`", self.option(name)),
            Self::SnakeCase => format!("`{}=\"{value}\"`", self.option(name)),
        }
    }
}

impl Advice {
    /// The end of a message.
    pub(crate) fn worded(self, spelling: Spelling) -> String {
        match self {
            Self::Raise(limit) => {
                let name = match limit {
                    Limit::Source => "max_source",
                    Limit::Steps => "max_steps",
                    Limit::Memory => "max_memory",
                    Limit::Output => "max_output",
                };
                format!(" ({})", spelling.option(name))
            }
            Self::RunAsLua => {
                format!(" ({} runs it with the standard library)", spelling.setting("as", "lua"))
            }
            Self::TryEncoding(label) => {
                format!("; if the file has another encoding, try {}", spelling.setting("encoding", label))
            }
            Self::NameTheFile => {
                format!("; say what it is, as with {}", spelling.setting("file_name", "modoverrides.lua"))
            }
            Self::Force => format!(" (`{}` writes it all the same)", spelling.option("force")),
        }
    }
}
