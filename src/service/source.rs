//! The operations on one file that comes as bytes.

use super::{
    call::{Call, usage},
    request::Operation,
};
use crate::{
    Result,
    game::{self, Folders, edit},
    syntax::Format,
};

impl Call<'_> {
    pub(super) fn on_source(&mut self, input: &[u8]) -> Result<()> {
        let options = &self.options;
        let response = &mut *self.response;
        match self.request.operation {
            Operation::Run => {
                let output = game::run_inspecting(input, options, |evaluation| {
                    response.notes.printed = String::from_utf8_lossy(&evaluation.take_printed()).into();
                    let mut partial = Vec::new();
                    if evaluation.error().is_some()
                        && evaluation.write_json(&mut partial, &mut Vec::new()).is_ok()
                    {
                        response.json = Some(partial);
                    }
                });
                self.give_output(output?);
            }
            Operation::Compile => {
                response.attachments.push(game::compile(input, options)?.to_bytecode(self.switches.strip))
            }
            Operation::Listing => return self.give(&game::compile(input, options)?.to_string()),
            Operation::Tree => response.json = Some(game::tree(input, Format::Json, options)?.into()),
            Operation::Info => self.give_output(game::info_json(input, options)?),
            Operation::Check => {
                let mut found = game::check(input, options, self.with_manifests(None)?.as_ref());
                found.retain(|found| !self.switches.ignore.contains(&found.problem.code));
                return self.give(&found);
            }
            Operation::ListMods => {
                let list = game::list_mods(input, options, self.with_manifests(None)?.as_ref())?;
                self.response
                    .notes
                    .warnings
                    .extend(list.problems.into_iter().map(|found| found.problem.message));
                return self.give_limited(&list.mods);
            }
            Operation::Patch
            | Operation::EnableMods
            | Operation::DisableMods
            | Operation::RemoveMods
            | Operation::SetModOptions
            | Operation::ChooseModOptions => {
                let manifest = self.request.manifest.map(|manifest| self.manifest(manifest)).transpose()?;
                let folders = Folders(self.request.mods.iter().flatten().map(|(name, _)| &**name).collect());
                let edited = edit::apply_among(input, &self.edit(manifest)?, &folders, options)?;
                self.response.notes.warnings = edited.warnings;
                self.response.attachments.push(edited.source);
            }
            Operation::InstalledMods
            | Operation::ModInfo
            | Operation::ShowWorld
            | Operation::SetWorld
            | Operation::SetWorldPreset
            | Operation::SyncDownloads
            | Operation::WorldOptions
            | Operation::Saves => {
                return Err(usage("this operation needs a server, not one file"));
            }
        }
        Ok(())
    }
}
