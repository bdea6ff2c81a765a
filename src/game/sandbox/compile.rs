//! Decides which profile a file has, and compiles it for that.

use super::{options::Options, wrapper};
use crate::{
    Chunk, Dialect, Error, ErrorKind, Limit, Limits, Result,
    bytecode::{self, Instruction, Opcode},
    game::{
        kind::{FileKind, Home},
        profile::Profile,
    },
};

/// How a world that is saved in sections starts. It shows a save whose end is missing.
const WORLD_START: &[u8] = b"local savedata = {}\nlocal tablefunctions";

/// Compiles source for its profile, or loads bytecode. The chunk runs under any locale.
pub fn compile(input: &[u8], options: &Options) -> Result<Chunk> {
    let limits = &options.own_limits();
    if input.len() > limits.source {
        return Err(Error::past(Limit::Source, limits));
    } else if Chunk::is_bytecode(input) {
        return Chunk::from_bytecode(input);
    }
    let name = &options.file_name;
    if options.profile == Some(Profile::Modinfo) {
        return compile_as(Profile::Modinfo, name, input, limits);
    }
    let kind = FileKind::of(name);
    match options.profile.or(kind.map(FileKind::profile)) {
        Some(Profile::Modinfo) => compile_as(Profile::Modinfo, name, input, limits),
        profile if is_save(name, input) => {
            let source = wrapper::unwrapped(input, limits)?;
            let chunk = compile_as(profile.unwrap_or(Profile::Data), name, &source, limits);
            chunk.map_err(|error| match error.range() {
                // The words at fault are not quoted, since they may be the server's password.
                Some(range) if kind.is_none_or(|kind| kind.home() == Home::Save) => wrapper::damaged(
                    format_args!("its Lua breaks off at byte {} of {}", range.start, source.len()),
                ),
                _ => error,
            })
        }
        Some(profile) => compile_as(profile, name, input, limits),
        None => as_manifest(name, input, limits)
            .unwrap_or_else(|| compile_as(unless_manifest(input), name, input, limits)),
    }
}

/// Whether the name or the wrapper shows a file that the server wrote for itself.
pub fn is_save(file_name: &str, input: &[u8]) -> bool {
    match FileKind::of(file_name).map(FileKind::home) {
        Some(Home::Save) => true,
        Some(Home::Mod | Home::Shard | Home::ModsFolder) => wrapper::is_wrapped(input),
        None => wrapper::is_wrapped(input) || input.starts_with(WORLD_START),
    }
}

fn compile_as(profile: Profile, name: &str, source: &[u8], limits: &Limits) -> Result<Chunk> {
    Chunk::from_source(name, source, profile.dialect(), profile as u8, limits)
}

/// Text under an unknown name is a manifest if it sets the API version, or has the word and is not Lua.
fn as_manifest(name: &str, source: &[u8], limits: &Limits) -> Option<Result<Chunk>> {
    memchr::memmem::find(source, b"api_version")?;
    let manifest = compile_as(Profile::Modinfo, name, source, limits);
    let is_manifest = match &manifest {
        Ok(chunk) => sets_api_version(chunk),
        Err(error) if error.kind() != ErrorKind::Syntax => true,
        Err(_) => Chunk::from_source(name, source, Dialect::Lua52, 0, limits)
            .ok()
            .as_ref()
            .is_none_or(sets_api_version),
    };
    is_manifest.then_some(manifest)
}

fn unless_manifest(source: &[u8]) -> Profile {
    if source.starts_with(wrapper::HEADER) { Profile::Data } else { Profile::Lua }
}

/// The compiler has worked out which names are globals, so its instructions are asked.
fn sets_api_version(Chunk(chunk): &Chunk) -> bool {
    let environment = bytecode::Chunk::environment_name(chunk.dialect);
    chunk.prototypes.iter().any(|function| {
        chunk.code_of(function).iter().any(|&Instruction { opcode, b: upvalue, d: name, .. }| {
            opcode == Opcode::SetUpvalueField
                && matches!(chunk.string(name), Some(b"api_version" | b"api_version_dst"))
                && chunk.describe_upvalue(function, upvalue).name == environment
        })
    })
}

impl Profile {
    /// The profile that the game, or else the text, suggests for a file of this name.
    pub fn detect(file_name: &str, source: &[u8]) -> Self {
        Self::detect_within(file_name, source, &Limits::default())
    }

    pub(in crate::game) fn detect_within(file_name: &str, source: &[u8], limits: &Limits) -> Self {
        match FileKind::of(file_name) {
            Some(kind) => kind.profile(),
            None if is_save(file_name, source) => Self::Data,
            None if as_manifest(file_name, source, limits).is_some() => Self::Modinfo,
            None => unless_manifest(source),
        }
    }
}
