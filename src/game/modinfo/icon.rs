//! Where a manifest says that its icon is.

use super::{info::Icon, manifest::Manifest};
use crate::game::data::Value;

/// No file system takes a longer path.
const MAX_PATH: usize = 4096;

/// Says whether a mod has the file at a relative path, which holds only plain names with `/` between.
pub type HasFile<'a> = &'a dyn Fn(&str) -> bool;

/// The icon, if both of its files are inside the mod.
pub fn find_icon(manifest: &Manifest, has_file: HasFile) -> Option<Icon> {
    let [atlas, texture] = manifest.icon_names()?.map(|name| {
        let bytes = Some(name.to_text()).filter(|bytes| name.is_text() && bytes.len() <= MAX_PATH)?;
        Some(manifest.reader.encoding.decode(&bytes).0.into_owned())
    });
    let atlas = resolve("", &atlas?)?;
    let texture = resolve(atlas.rsplit_once('/').map_or("", |(folder, _)| folder), &texture?)?;
    (has_file(&atlas) && has_file(&texture)).then_some(Icon { atlas, texture })
}

/// `path` as seen from `folder`, unless it is absolute or climbs out of the mod.
fn resolve(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return None;
    }
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
