//! The exact values behind a settings form, which JSON cannot always carry.

use super::manifest::{ROWS, Ran};
use crate::{
    Error, Result,
    game::{
        data::{Data, Scalar},
        sandbox::Options,
    },
};
use std::collections::BTreeMap;

/// For each row that `choices` names by its position, the option's name and the value of its choice.
pub fn chosen(
    manifest: &[u8],
    choices: &BTreeMap<usize, Option<usize>>,
    options: &Options,
) -> Result<Vec<(Scalar, Data)>> {
    let ran = Ran::new(manifest, options);
    let manifest = ran.manifest();
    let reader = &manifest.reader;
    let rows: Vec<_> = manifest.global(ROWS).items().collect();
    let missing =
        |what| ran.error.clone().unwrap_or_else(|| Error::refusal(format_args!("the mod has no {what}")));
    let setting = |(&position, &choice): (&usize, &Option<usize>)| {
        let no_row = || missing(format!("option in row {position}"));
        let row = manifest.keys.row(*rows.get(position).ok_or_else(no_row)?);
        let Data::Scalar(name) = reader.copy(row.name)? else { return Err(no_row()) };
        let Some(choice) = choice else { return Ok((name, Data::Nil)) };
        let no_choice = || missing(format!("choice {choice} in row {position}"));
        Ok((
            name,
            reader.copy(row.options.items().nth(choice).ok_or_else(no_choice)?.get(manifest.keys.data))?,
        ))
    };
    choices.iter().map(setting).collect()
}
