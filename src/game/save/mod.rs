//! The files that a server writes under a shard's `save`. `sandbox` takes off their wrappers.

mod model;

pub use model::{INDEXES, Snapshot, session_of, without_secrets};
