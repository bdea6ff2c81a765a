//! From the bytes of a file to its result.

use super::{
    compile::{compile, is_save},
    decoded::check_decoded_size,
    evaluation::{Evaluation, Output},
    options::Options,
    wrapper,
};
use crate::{ErrorKind, Result, game::data::View};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Runs source, bytecode or a save file in the sandbox, and gives its result as JSON.
pub fn run(input: &[u8], options: &Options) -> Result<Output> {
    run_inspecting(input, options, |_| {})
}

/// As [`run`], but first lets `inspect` see the script as it ended, also after an error.
pub fn run_inspecting(
    input: &[u8],
    options: &Options,
    inspect: impl FnOnce(&mut Evaluation),
) -> Result<Output> {
    let chunk = match compile(input, options) {
        Err(error) if error.kind() == ErrorKind::Syntax => {
            let output = saved_json(input, options).ok_or(error)?;
            if options.is_decoded {
                check_decoded_size(&output.json, &options.limits)?;
            }
            return Ok(output);
        }
        chunk => chunk?,
    };
    let mut evaluation = Evaluation::new(&chunk, options)?;
    inspect(&mut evaluation);
    // A save can be cut between two statements, or after `return`, and still be Lua.
    if evaluation.error().is_none()
        && evaluation.result().is_some_and(View::is_nil)
        && is_save(&options.file_name, input)
        && wrapper::has_text(input, &options.own_limits())
    {
        return Err(wrapper::damaged("it ends before it returns its value"));
    }
    evaluation.into_output()
}

/// The save layer also wraps JSON, as in `profile`.
fn saved_json(input: &[u8], options: &Options) -> Option<Output> {
    let inside =
        wrapper::unwrapped(input, &options.limits).ok().filter(|_| input.starts_with(wrapper::HEADER))?;
    let json: &RawValue =
        serde_json::from_slice(inside.strip_prefix(wrapper::HEADER).unwrap_or(&inside)).ok()?;
    let json = json.get();
    (json.starts_with('{') && json.len() <= options.limits.output)
        .then(|| Output { json: json.into(), warnings: Vec::new() })
}

/// Runs source or bytecode in the sandbox, and reads its result into a `serde` type.
///
/// ```
/// #[derive(serde::Deserialize)]
/// struct Manifest {
///     name: String,
///     priority: Option<f64>,
/// }
///
/// let manifest: Manifest = dstlua::game::read(b"name = 'Lan' .. 'tern'", &Default::default())?;
/// assert_eq!((&manifest.name[..], manifest.priority), ("Lantern", None));
/// # Ok::<(), dstlua::Error>(())
/// ```
pub fn read<T: DeserializeOwned>(input: &[u8], options: &Options) -> Result<T> {
    Evaluation::finished(&compile(input, options)?, options)?.deserialize()
}
