use super::report::{self, Outcome};
use clap::CommandFactory;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  dstlua completions bash > ~/.local/share/bash-completion/completions/dstlua"
)]
pub struct Completions {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Command::command(), "dstlua", &mut script);
        report::result(&script)
    }
}
