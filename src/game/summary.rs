//! The parts of [`Info`](super::Info) that a server's files are checked against. Reading only these is
//! quicker, and takes much less code.

use super::{Dependency, RowKind, Scope};
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub(super) struct Summary {
    pub loads: bool,
    pub name: String,
    pub version: String,
    pub priority: f64,
    pub scope: Scope,
    pub dst_compatible: bool,
    pub dependencies: Vec<Dependency>,
    pub configuration_options: Vec<Row>,
}

#[derive(Deserialize)]
pub(super) struct Row {
    pub kind: RowKind,
    pub name: String,
    pub label: String,
    pub default: Box<RawValue>,
    pub options: Vec<Choice>,
}

#[derive(Deserialize)]
pub(super) struct Choice {
    pub data: Box<RawValue>,
}
