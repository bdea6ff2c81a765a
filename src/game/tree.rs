//! The syntax tree of a file, in the dialect of its profile and within limits.

use super::{Options, Profile};
use crate::{
    Chunk, Error, ErrorKind, Result,
    syntax::{Format, Tree},
    vm::Fault,
};

/// Shows the tree of `source` and its syntax errors. A broken file has a tree too.
pub fn tree(source: &[u8], format: Format, options: &Options) -> Result<String> {
    let printed = parse(source, options)?.print(format, options.limits.output);
    printed.ok_or_else(|| Error::limit(Fault::Output, &options.limits))
}

pub(super) fn parse<'a>(source: &'a [u8], options: &Options) -> Result<Tree<'a>> {
    let limits = &options.limits;
    if source.len() > limits.source {
        return Err(Error::source_limit(limits));
    } else if Chunk::is_bytecode(source) && Chunk::from_bytecode(source).is_ok() {
        return Err(Error::new(ErrorKind::Bytecode, "this is bytecode, and the source is needed"));
    }
    let profile = options.profile.unwrap_or_else(|| Profile::detect(&options.file_name, source));
    Tree::parse_within(source, profile.dialect(), limits.memory)
        .map_err(|_| Error::limit(Fault::Memory, limits))
}
