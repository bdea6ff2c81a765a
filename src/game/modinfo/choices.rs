//! The exact values behind a settings form, which JSON cannot always carry.

use super::{
    locales::LOCALES,
    manifest::{ROWS, Ran},
};
use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        data::{Data, Scalar},
        profile::Profile,
        sandbox::{Options, compile},
    },
};
use std::collections::BTreeMap;

/// For each row that `choices` names by its position, the option's name and the value of its choice.
/// Some manifests have other rows in other languages, so without a `locale` all of them must agree.
pub fn chosen(
    manifest: &[u8],
    choices: &BTreeMap<usize, Option<usize>>,
    locale: Option<&str>,
    options: &Options,
) -> Result<Vec<(Scalar, Data)>> {
    let options = &Options { profile: Some(Profile::Modinfo), ..options.clone() };
    let chunk = compile(manifest, options).map_err(|error| of_manifest(&error))?;
    let in_locale = |locale: &str, steps| {
        let limits = Limits { steps, ..options.limits };
        chosen_in(
            &Ran::of_chunk(&chunk, &Options { locale: locale.into(), limits, ..options.clone() }),
            choices,
        )
    };
    let chosen = in_locale(locale.unwrap_or(&options.locale), options.limits.steps)?;
    let may_differ = |other: &&str| match in_locale(other, options.limits.steps / LOCALES.len() as u64) {
        Ok(there) => there != chosen,
        Err(error) => error.kind() == ErrorKind::Limit,
    };
    if locale.is_none() && LOCALES.iter().any(may_differ) {
        let option = options.spelling.option("locale");
        return Err(Error::refusal(format_args!(
            "this mod's choices depend on the language; give the {option} that its form was built with"
        )));
    }
    Ok(chosen)
}

/// The line of an edit's error is taken for one of the edited file, so the manifest's goes into the message.
fn of_manifest(error: &Error) -> Error {
    let line = error.line().map(|line| format!(" on line {line}")).unwrap_or_default();
    match error.kind() {
        ErrorKind::Limit => error.clone().about("the mod's manifest"),
        _ => Error::refusal(format_args!("the mod's manifest fails{line}: {}", error.message())),
    }
}

fn chosen_in(ran: &Ran, choices: &BTreeMap<usize, Option<usize>>) -> Result<Vec<(Scalar, Data)>> {
    let manifest = ran.manifest();
    let reader = &manifest.reader;
    let rows: Vec<_> = manifest.global(ROWS).items().collect();
    let missing = |what| {
        ran.error.as_ref().map_or_else(|| Error::refusal(format_args!("the mod has no {what}")), of_manifest)
    };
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
