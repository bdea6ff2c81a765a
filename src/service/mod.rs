//! Each operation as a request and a response, for the packages of other languages.
//!
//! A binding carries the request's JSON and some attachments of bytes in, and the response out. All
//! checking of arguments happens here, and each language's types are generated from `spec/schemas`.
//!
//! ```
//! use dstlua::service::{Host, serve};
//! use std::io::Cursor;
//!
//! let request = r#"{ "operation": "run", "source": 0, "options": { "locale": "fr" } }"#;
//! let response = serve(request, Host::new(|_| Box::new(Cursor::new("return locale"))));
//! assert_eq!(response.json.as_deref(), Some(&br#""fr""#[..]));
//! ```

mod call;
mod request;
#[cfg(all(test, feature = "files"))]
mod schemas;
mod server;
mod settings;
mod source;

pub use call::serve;
pub use request::{Host, Notes, Response};
pub use settings::{Environment, Reading, Settings, assignment};
