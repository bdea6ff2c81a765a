//! What the calls ask for, and what is wrong with them.

use crate::{
    Result,
    game::{
        data::{Data, Value},
        diagnostics::{Code, Problems, result_of},
        modinfo::is_workshop_id,
        sandbox::Options,
        source::At,
    },
};
use indexmap::IndexSet;

pub(super) const DOWNLOAD: &str = "ServerModSetup";
const DOWNLOAD_COLLECTION: &str = "ServerModCollectionSetup";
const FORCE: &str = "ForceEnableMod";
/// The digits of the largest 64-bit number.
const MAX_ID_LENGTH: usize = 20;

#[derive(Default)]
pub struct Calls {
    /// The Workshop ids that the server downloads.
    pub downloads: IndexSet<String>,
    pub has_collections: bool,
    /// The names given to `ForceEnableMod`.
    pub forced: IndexSet<String>,
}

/// The name and the first argument of a call, as the `calls` profile records it.
pub(super) fn parts(call: &Data) -> (&[u8], &Data) {
    (call.field("call").bytes().unwrap_or_default(), call.field("args").items().next().unwrap_or(&Data::Nil))
}

impl Calls {
    /// Runs either file, and adds what it asks for. A failure is among the problems too.
    pub fn add(&mut self, input: &[u8], options: &Options, problems: &mut Problems) -> Result<()> {
        let calls = result_of(input, options, "the server stops at start", problems).inspect_err(|_| {
            let is_failure = |code| matches!(code, Code::SyntaxError | Code::RuntimeError);
            problems.found.iter_mut().for_each(|found| found.is_fatal = is_failure(found.code));
        })?;
        for (name, argument) in calls.items().map(parts) {
            let text = String::from_utf8_lossy(&argument.to_text()).into_owned();
            let at = At::Literal(At::key(argument));
            let shown = argument.quoted(options.encoding);
            if name == FORCE.as_bytes() && argument.bytes().is_some() {
                self.forced.insert(text);
            } else if name == FORCE.as_bytes() {
                let message = format_args!(
                    "`{FORCE}` is given {shown}, which crashes the server; give it a folder's name in quotes"
                );
                problems.add_fatal(Code::BadForceEnable, at, message);
            } else if ![DOWNLOAD, DOWNLOAD_COLLECTION].iter().any(|download| name == download.as_bytes()) {
                continue;
            } else if !is_workshop_id(&text) || text.len() > MAX_ID_LENGTH {
                let message = format_args!(
                    "{shown} is not a Workshop id, so nothing is downloaded; write only its digits, in quotes"
                );
                problems.add(Code::BadWorkshopId, at, message);
            } else if name == DOWNLOAD.as_bytes() {
                self.downloads.insert(text);
            } else {
                self.has_collections = true;
            }
        }
        Ok(())
    }
}
