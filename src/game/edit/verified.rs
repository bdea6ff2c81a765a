//! Changes the value of a file, and proves by running it that nothing else changed.

use super::{
    literal,
    reconcile::{self, Pass},
};
use crate::{
    Chunk, Error, ErrorKind, Result,
    game::{
        data::{Brief, Data, Table},
        profile::Profile,
        sandbox::{self, Evaluation, Options, compile, parse},
    },
};

/// The text that returns what `change` makes of the table that `source` returns.
pub fn transform(
    source: &[u8],
    options: &Options,
    change: &mut dyn FnMut(&Data) -> Result<Data>,
) -> Result<Vec<u8>> {
    let options = &Options { profile: Some(Profile::Data), ..options.clone() };
    let old = table_of(source, options)?;
    let wanted = change(&old)?;
    if wanted == old {
        return Ok(source.into());
    }
    let tree = parse(source, options)?;
    let limits = &options.limits;
    let (mut source, has_removals) = reconcile::rewrite(&tree, &old, &wanted, Pass::Write, limits)?;
    drop(tree);
    if has_removals {
        source = reconcile::rewrite(&parse(&source, options)?, &old, &wanted, Pass::Remove, limits)?.0;
    }
    confirm(&source, &wanted, options).map(|()| source)
}

/// The table that a file returns. One without a statement has an empty one.
pub fn table_of(source: &[u8], options: &Options) -> Result<Data> {
    match value_of(source, options)? {
        table @ Data::Table(_) => Ok(table),
        _ if parse(source, options)?.statements().next().is_none() => Ok(Table::default().into()),
        _ => Err(Error::refusal("the file does not return a table")),
    }
}

/// Runs a file that is to be edited, and copies its result.
pub fn value_of(source: &[u8], options: &Options) -> Result<Data> {
    if Chunk::is_bytecode(source) {
        return Err(Error::refusal("this is bytecode, and the source is needed"));
    } else if sandbox::is_save(&options.file_name, source) {
        return Err(Error::refusal("this is a save file, which only the server writes"));
    }
    let evaluation = Evaluation::finished(&compile(source, options)?, options)?;
    let reader = evaluation.reader();
    let value = evaluation.result().map_or(Ok(Data::Nil), |result| reader.copy(result))?;
    if reader.cycles.get() > 0 { Err(Error::refusal("a table holds itself")) } else { Ok(value) }
}

pub fn confirm(source: &[u8], wanted: &Data, options: &Options) -> Result<()> {
    match value_of(source, options) {
        Ok(found) if found == *wanted => Ok(()),
        Ok(found) => Err(Error::refusal(format_args!(
            "the file's own code would give {} another value than the one wanted",
            Brief(&path_to_difference(&found, wanted))
        ))),
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        Err(error) => Err(Error::refusal(format_args!("the new text would not load: {}", error.message()))),
    }
}

/// The way to the first place where two values differ.
fn path_to_difference<'a>(mut one: &'a Data, mut other: &'a Data) -> String {
    let mut path = b"result".to_vec();
    while one.as_table().and(other.as_table()).is_some()
        && let Some((key, _)) =
            one.pairs().chain(other.pairs()).find(|(key, _)| one.get(key) != other.get(key))
    {
        path.extend([b"[", &literal::scalar(key, b'"').unwrap_or_else(|_| "?".into())[..], b"]"].concat());
        (one, other) = (one.get(key), other.get(key));
    }
    String::from_utf8_lossy(&path).into()
}
