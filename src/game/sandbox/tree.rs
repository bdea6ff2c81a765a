//! The syntax tree of a file, in the dialect of its profile and within limits.

use super::options::Options;
use crate::{
    Chunk, Error, ErrorKind, Limit, Result,
    game::profile::Profile,
    syntax::{Format, Tree},
};

/// Shows the tree of `source` and its syntax errors. A broken file has a tree too.
pub fn tree(source: &[u8], format: Format, options: &Options) -> Result<String> {
    let limits = &options.own_limits();
    parse(source, options)?.print(format, limits.output).ok_or_else(|| Error::past(Limit::Output, limits))
}

pub fn parse<'a>(source: &'a [u8], options: &Options) -> Result<Tree<'a>> {
    let limits = &options.own_limits();
    if source.len() > limits.source {
        return Err(Error::past(Limit::Source, limits));
    } else if Chunk::is_bytecode(source) && Chunk::from_bytecode(source).is_ok() {
        return Err(Error::new(ErrorKind::Bytecode, "this is bytecode, and the source is needed"));
    }
    let profile =
        options.profile.unwrap_or_else(|| Profile::detect_within(&options.file_name, source, limits));
    Tree::parse_within(source, profile.dialect(), limits.memory)
        .map_err(|_| Error::past(Limit::Memory, limits))
}
