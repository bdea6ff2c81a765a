//! Errors that a manifest has only in some languages, which its author may never have seen.

use super::{manifest::Ran, rules};
use crate::{
    Advice, Chunk, Limit, Limits,
    game::{
        diagnostics::{Code, Found, Problems, Severity},
        sandbox::Options,
        source::At,
    },
};

pub const LOCALES: [&str; 14] =
    ["en", "fr", "es", "mex", "tr", "de", "it", "pt", "pl", "ru", "ko", "zh", "zht", "zhr"];

pub fn check(chunk: &Chunk, options: &Options, problems: &mut Problems) {
    // The other locales share one budget. A script too heavy for its share gets one full run, the last.
    let share = Limits { steps: options.limits.steps / LOCALES.len() as u64, ..options.limits };
    let mut failures: Vec<(Found, Vec<&str>)> = Vec::new();
    let mut others = LOCALES.into_iter().filter(|&locale| locale != options.locale);
    for locale in others.by_ref() {
        let run = |limits| errors(chunk, &Options { locale: locale.into(), limits, ..options.clone() });
        let found = run(share);
        let is_heavy = found.iter().any(|found| found.code == Code::LimitReached);
        // The same fault may read differently in another language, so only a new kind of error counts.
        for error in
            if is_heavy { run(options.limits) } else { found }.into_iter().filter(|it| !problems.has(it.code))
        {
            match failures.iter_mut().find(|(known, _)| known.message == error.message) {
                Some((_, locales)) if locales.last() == Some(&locale) => {}
                Some((_, locales)) => locales.push(locale),
                None => failures.push((error, vec![locale])),
            }
        }
        if is_heavy {
            break;
        }
    }
    for (Found { at, message, .. }, locales) in failures {
        problems.add(Code::LocaleFailure, at, format_args!("in locale {}: {message}", locales.join(", ")));
    }
    let skipped = others.collect::<Vec<_>>().join(", ");
    if !skipped.is_empty() {
        let advice = Advice::Raise(Limit::Steps).worded(options.spelling);
        let message = format_args!(
            "the manifest takes too many steps to run in every locale{advice}, so {skipped} were not tried"
        );
        problems.add(Code::LocalesSkipped, At::File, message);
    }
}

fn errors(chunk: &Chunk, options: &Options) -> Vec<Found> {
    let ran = Ran::of_chunk(chunk, options);
    let manifest = ran.manifest();
    manifest.reader.steps.set(options.limits.steps);
    let mut problems = Problems::for_manifest(options);
    if let Err(error) = rules::check(&manifest, &mut problems) {
        problems.add_error(&error, "");
    }
    problems.retain(|code| code.severity() == Severity::Error);
    problems.found
}
