//! The prompt on a terminal: line editing, history, and Ctrl-C.

use crate::vm::{Fault, Result, Vm};
use rustyline::{Config, DefaultEditor, error::ReadlineError};
use signal_hook::{consts::SIGINT, flag};
use std::{
    env,
    io::{self, IsTerminal},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub struct Console {
    editor: DefaultEditor,
    history: Option<PathBuf>,
    is_interrupted: Arc<AtomicBool>,
}

impl Console {
    pub fn open(vm: &mut Vm) -> Option<Self> {
        if !io::stdin().is_terminal() {
            return None;
        }
        let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build()).ok()?;
        let history = env::home_dir().map(|home| home.join(".dstlua_history"));
        history.iter().for_each(|path| _ = editor.load_history(path));
        // A library function that waits does not see the first Ctrl-C, so the second ends the program.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, is_interrupted.clone()).ok()?;
        flag::register(SIGINT, is_interrupted.clone()).ok()?;
        vm.stop_on(is_interrupted.clone());
        Some(Self { editor, history, is_interrupted })
    }

    pub fn read_line(&mut self, prompt: &[u8]) -> Result<Option<Vec<u8>>> {
        let line = self.editor.readline(&*String::from_utf8_lossy(prompt));
        self.is_interrupted.store(false, Ordering::Relaxed);
        self.history.iter().for_each(|path| _ = self.editor.append_history(path));
        match line {
            Err(ReadlineError::Interrupted) => Err(Fault::Steps),
            line => Ok(line.ok().map(String::into_bytes)),
        }
    }
}
