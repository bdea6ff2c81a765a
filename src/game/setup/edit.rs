//! Adds and removes `ServerModSetup` lines, and leaves every other byte alone.

use super::model::{DOWNLOAD, parts};
use crate::{
    Error, Result,
    game::{
        data::{Data, Scalar, Table, Value},
        edit::{Style, confirm, cut_out, quoted_string, value_of},
        kind::FileKind,
        sandbox::{Options, parse},
        source,
    },
    syntax::{
        Node, Rewriter, Tree, preamble_length,
        views::{Suffix, Suffixed},
    },
};
use indexmap::IndexSet;

/// The text that also downloads `added`, and no longer `removed`.
pub fn with_downloads(
    source: &[u8],
    added: &[String],
    removed: &[String],
    options: &Options,
) -> Result<Vec<u8>> {
    let options = &options.for_kind(FileKind::Setup);
    let old = value_of(source, options)?;
    let mut added: IndexSet<_> = added.iter().map(String::as_bytes).collect();
    let removed: IndexSet<_> = removed.iter().map(String::as_bytes).collect();
    let mut wanted = Vec::new();
    for call in old.items() {
        let (name, id) = parts(call);
        let id = Some(id.to_text()).filter(|_| name == DOWNLOAD.as_bytes()).unwrap_or_default();
        added.shift_remove(&*id);
        wanted.extend((!removed.contains(&*id)).then(|| call.clone()));
    }
    let is_removing = wanted.len() < old.items().count();
    if added.is_empty() && !is_removing {
        return Ok(source.into());
    }

    let tree = parse(source, options)?;
    let is_removed =
        |statement| downloaded_by(&tree, statement).is_some_and(|id| removed.contains(&*id.to_text()));
    let cuts = source::top_level_statements(&tree).filter(|(statement, _)| is_removed(*statement));
    let cuts: Vec<_> = cuts.map(|(_, range)| range).collect();
    if cuts.len() + wanted.len() < old.items().count() {
        return Err(Error::refusal(format_args!(
            "the file does not name the mod in a plain `{DOWNLOAD}` line"
        )));
    }
    let mut rewriter = Rewriter::new(&tree);
    cut_out(&mut rewriter, source, cuts);
    let mut edited = rewriter.finish().map_err(Error::refusal)?;

    let Style { newline, quote, .. } = Style::of_file(&tree);
    for id in added {
        if !matches!(edited[preamble_length(&edited, tree.dialect())..], [] | [.., b'\n' | b'\r']) {
            edited.extend(newline);
        }
        edited.extend([DOWNLOAD.as_bytes(), b"(", &quoted_string(id, quote), b")", newline].concat());
        let call = Data::Nil.with(&[Scalar::string("call")], Scalar::string(DOWNLOAD).into());
        wanted.push(call.with(&[Scalar::string("args"), Scalar::index(1)], Scalar::string(id).into()));
    }
    let wanted: Table = (1..).map(Scalar::index).zip(wanted).collect();
    confirm(&edited, &wanted.into(), options).map(|()| edited)
}

/// The id of a statement such as `ServerModSetup("1")`.
fn downloaded_by(tree: &Tree, statement: Node) -> Option<Scalar> {
    let call = statement
        .nodes()
        .take(2)
        .find_map(Suffixed::cast)
        .filter(|call| tree.range(call.node()) == tree.range(statement))?;
    let Suffix::Call(arguments) = call.suffixes().next()? else { return None };
    source::constant(tree, arguments.arguments().next()?)
        .filter(|_| call.base().and_then(source::name) == Some(DOWNLOAD))
}
