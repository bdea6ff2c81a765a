//! The extension module under the Python package. It only carries requests and bytes, with the GIL released.

mod decode;

use dstlua::{
    Spelling,
    game::{
        files::{self, Disk, RowBody},
        server::Stream,
    },
    service::{self, Host, Settings},
};
use pyo3::{exceptions::PyValueError, prelude::*, pybacked::PyBackedBytes};
use std::{
    ffi::OsString,
    io::{self, Cursor},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, mpsc},
    thread,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How far a scan runs ahead of its reader.
const ROWS_AHEAD: usize = 16;

struct Attachment(Arc<[PyBackedBytes]>, usize);

impl AsRef<[u8]> for Attachment {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1]
    }
}

/// The notes, the JSON and the attachments of a response.
type Parts = (Vec<u8>, Option<Vec<u8>>, Vec<Vec<u8>>);

/// Lets Ctrl-C end the wait for a lock. The handler's exception stays set, for [`serve`] to raise.
fn heed_signals(_: &Path) -> io::Result<()> {
    let checked = Python::try_attach(|python| python.check_signals().map_err(|error| error.restore(python)));
    checked.unwrap_or(Ok(())).map_err(|()| io::ErrorKind::Interrupted.into())
}

#[pyfunction]
fn serve(python: Python, request: &str, attachments: Vec<PyBackedBytes>, writes: bool) -> PyResult<Parts> {
    let attachments = Arc::<[_]>::from(attachments);
    let host = Host {
        attachments: Arc::new(move |number| {
            Box::new(Cursor::new(Attachment(attachments.clone(), number))) as Stream
        }),
        files: Arc::new(Disk),
        write: writes.then_some(|plan| files::commit(plan, &mut heed_signals)),
    };
    let response = python.detach(|| service::serve(request, host));
    let notes = serde_json::to_vec(&response.notes).expect("the notes have only string keys");
    PyErr::take(python).map_or(Ok((notes, response.json, response.attachments)), Err)
}

/// The rows of a scan, as JSON. The scan ends once this is dropped.
#[pyclass(frozen)]
struct Scan {
    rows: Mutex<mpsc::Receiver<Vec<u8>>>,
    worker: Mutex<Option<thread::JoinHandle<()>>>,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(paths: Vec<PathBuf>, options: &str, info: bool, jobs: NonZeroUsize) -> PyResult<Self> {
        let options =
            serde_json::from_str(options).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let settings = Settings::parse(&options, Spelling::SnakeCase)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let (sender, rows) = mpsc::sync_channel(ROWS_AHEAD);
        let worker = thread::spawn(move || {
            let body = if info { RowBody::Info } else { RowBody::Globals };
            let options = dstlua::game::Options {
                spelling: Spelling::SnakeCase,
                is_decoded: true,
                ..settings.options()
            };
            let folder_name = settings.environment.folder_name.as_deref();
            _ = files::scan(files::find_mods(&paths), &options, folder_name, body, jobs.get(), |row| {
                sender.send(row.json)
            });
        });
        Ok(Self { rows: rows.into(), worker: Some(worker).into() })
    }

    fn next_row(&self, python: Python) -> Option<Vec<u8>> {
        python.detach(|| {
            let row = self.rows.lock().ok()?.recv().ok();
            if row.is_none() {
                // A scan that broke off must not pass for a whole one.
                self.worker
                    .lock()
                    .ok()?
                    .take()?
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            row
        })
    }
}

#[pyfunction]
fn command(python: Python, words: Vec<OsString>) -> u8 {
    python.detach(|| dstlua::cli::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::{Scan, command, decode::decode, serve};
}
