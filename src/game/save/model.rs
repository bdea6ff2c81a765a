//! Which session a shard is in, and the moment that a snapshot holds.

use crate::{
    Error, ErrorKind, Result,
    game::{
        data::{Reader, Value, View},
        profile::Profile,
        sandbox::{Evaluation, Options, compile},
    },
};
use serde::Serialize;

/// The files that name the current session, the newer kind first.
pub const INDEXES: [&str; 2] = ["shardindex", "saveindex"];

/// A saved state of a shard's world, which the server can roll back to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Snapshot {
    /// The name of the shard.
    pub shard: String,
    /// The world that it belongs to. A reset starts another.
    pub session_id: String,
    /// Its number, which grows with each save.
    pub snapshot: u64,
    /// The world's file.
    pub path: String,
    /// Counted from 1. This and the fields below are null where the save does not say, or is damaged.
    pub day: Option<i64>,
    /// `day`, `dusk` or `night`.
    pub phase: Option<String>,
    /// Such as `autumn`.
    pub season: Option<String>,
    /// The days of the season that are over.
    pub days_into_season: Option<i64>,
    /// The days until the next season, this one included.
    pub days_left_in_season: Option<i64>,
}

fn damaged() -> Error {
    Error::new(ErrorKind::Syntax, "this save file is damaged or cut short: it does not give a table")
}

/// What a save says of its own failure is not passed on: an index holds the server's password.
pub fn without_secrets(error: Error) -> Error {
    if error.kind() == ErrorKind::Runtime { damaged() } else { error }
}

/// Runs a save file, and has `read` look at the table that it returns.
fn read<T>(
    file_name: &str,
    input: &[u8],
    options: &Options,
    read: impl for<'vm> FnOnce(&Reader<'vm>, View<'vm>) -> Result<T>,
) -> Result<T> {
    let options = &Options { file_name: file_name.into(), profile: Some(Profile::Data), ..options.clone() };
    let evaluation = Evaluation::finished(&compile(input, options)?, options).map_err(without_secrets)?;
    read(&evaluation.reader(), evaluation.result().filter(|result| result.is_table()).ok_or_else(damaged)?)
}

/// The session that one of the [`INDEXES`] names. There is none before the first world is generated.
pub fn session_of(file_name: &str, input: &[u8], options: &Options) -> Result<Option<String>> {
    read(file_name, input, options, |reader, index| {
        // The older kind has several slots, of which a dedicated server uses the first.
        let slot = reader.field(index, "slots").items().next().unwrap_or(index);
        let id = reader.text(reader.field(slot, "session_id"))?.filter(|id| !id.is_empty());
        if id.as_ref().is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            return Err(Error::new(
                ErrorKind::Syntax,
                "this save file is damaged: its session id is no folder's name",
            ));
        }
        Ok(id.map(String::from))
    })
}

impl Snapshot {
    /// Fills in the day and the season, from the snapshot's `.meta` or from the world itself.
    pub(in crate::game) fn read_moment(
        &mut self,
        file_name: &str,
        input: &[u8],
        options: &Options,
    ) -> Result<()> {
        read(file_name, input, options, |reader, save| {
            let in_world = reader.field(reader.field(save, "world_network"), "persistdata");
            let [clock, seasons] = ["clock", "seasons"]
                .map(|name| reader.field(if in_world.is_nil() { save } else { in_world }, name));
            let whole = |table, name| reader.field(table, name).number().filter(|it| it.is_finite());
            self.day = whole(clock, "cycles").map(|cycles| (cycles + 1.0) as i64);
            self.phase = reader.text(reader.field(clock, "phase"))?.map(String::from);
            self.season = reader.text(reader.field(seasons, "season"))?.map(String::from);
            self.days_into_season = whole(seasons, "elapseddaysinseason").map(|days| days as i64);
            self.days_left_in_season = whole(seasons, "remainingdaysinseason").map(|days| days as i64);
            Ok(())
        })
    }
}
