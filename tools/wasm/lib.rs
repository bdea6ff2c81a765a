//! `dstlua::service` as a WebAssembly module. It exports `serve` and its memory, and imports what
//! [`host`] declares. No pointer that the host must free ever crosses.

mod host;

use dstlua::service::{self, Host};
use host::{Handle, HostFiles, Part, give};
use std::{io::Read, sync::Arc};

/// Smaller and quicker than the default.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Answers the request that the handle `request` holds, through [`give`]. Its attachments are handles too.
#[unsafe(no_mangle)]
pub extern "C" fn serve(request: u32) {
    dstlua::set_clock(host::CLOCK);
    let mut text = String::new();
    // A request that cannot be read is refused as empty.
    _ = Handle::new(request).read_to_string(&mut text);
    let host =
        Host { files: Arc::new(HostFiles), ..Host::new(|number| Box::new(Handle::new(number as u32))) };
    let response = service::serve(&text, host);
    response.json.iter().for_each(|json| give(Part::Json, json));
    response.attachments.iter().for_each(|bytes| give(Part::Attachment, bytes));
    give(Part::Notes, &serde_json::to_vec(&response.notes).expect("the notes have only string keys"));
}
