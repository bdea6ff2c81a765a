//! Reads the vocabulary out of an install's `scripts.zip`, by running the game's own scripts in the sandbox.

use super::translations;
use crate::{
    Limits, Result,
    game::{
        data::{Data, Scalar},
        edit::{Pen, Style},
        input::Zip,
        sandbox::run_program,
    },
};
use std::{cell::RefCell, rc::Rc};

/// The fields that hold the game's text, which the embedded table leaves out.
const LABELS: [&str; 3] = ["label", "group_label", "descriptions"];
const HEADING: &str = "-- The game's world settings, without its text. `docs/worlds.md` has the command that writes this file.\n";

/// One for the labels in a panel's language, and one for the calls that need none.
const REMEMBERED: usize = 2;

/// All that a vocabulary depends on: the zip's fingerprint, the locale and the limits.
type Origin = (u64, String, Limits);

thread_local! {
    /// The latest first. Running the scripts takes many times as long as the rest of any call.
    static RECENT: RefCell<Vec<(Origin, Data)>> = const { RefCell::new(Vec::new()) };
}

/// What `extract.lua` returns, with its labels in `locale`.
pub fn read_install(zip: Zip, build: Option<&str>, locale: &str, limits: &Limits) -> Result<Data> {
    let origin = (zip.fingerprint, locale.into(), *limits);
    let known = RECENT.with_borrow_mut(|recent| recent.extract_if(.., |(known, _)| *known == origin).next());
    let vocabulary = known.map_or_else(|| extract(zip, locale, limits), |(_, vocabulary)| Ok(vocabulary))?;
    RECENT.with_borrow_mut(|recent| {
        recent.insert(0, (origin, vocabulary.clone()));
        recent.truncate(REMEMBERED);
    });
    Ok(vocabulary
        .with(&[Scalar::string("build")], build.map_or(Data::Nil, |build| Scalar::string(build).into())))
}

fn extract(zip: Zip, locale: &str, limits: &Limits) -> Result<Data> {
    let zip = Rc::new(RefCell::new(zip));
    let find = {
        let (zip, limits) = (zip.clone(), *limits);
        move |path: &str| zip.borrow_mut().read(path, &limits)
    };
    let vocabulary = run_program("extract.lua", include_str!("extract.lua"), limits, Box::new(find))?;
    translations::translated(&vocabulary, &mut zip.borrow_mut(), locale, limits)
}

/// The text of `vocabulary.lua`.
pub fn table_of(vocabulary: &Data) -> Result<Vec<u8>> {
    let mut vocabulary = vocabulary.clone();
    for list in ["options", "presets"].map(Scalar::string) {
        for (key, row) in vocabulary.get(&list).clone().pairs() {
            let row =
                LABELS.iter().fold(row.clone(), |row, label| row.with(&[Scalar::string(label)], Data::Nil));
            vocabulary = vocabulary.with(&[list.clone(), key.clone()], row);
        }
    }
    let text = Pen::new(&Limits::default()).text(&vocabulary, Style::ROWS)?;
    Ok([HEADING.as_bytes(), b"return ", &text, b"\n"].concat())
}
