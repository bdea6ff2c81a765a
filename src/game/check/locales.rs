//! Errors that a manifest has only in some languages, which its author may never have seen.

use super::{At, Code, Problems, Severity, check_manifest, problems::Found};
use crate::{
    Chunk, Error, Limits,
    game::{Options, manifest::Manifest},
};

const LOCALES: [&str; 14] =
    ["en", "fr", "es", "mex", "tr", "de", "it", "pt", "pl", "ru", "ko", "zh", "zht", "zhr"];

pub(super) fn check(chunk: &Chunk, options: &Options, problems: &mut Problems) {
    // The other locales share one budget. A script too heavy for its share gets one full run, the last.
    let share = Limits { steps: options.limits.steps / LOCALES.len() as u64, ..options.limits };
    let mut failures: Vec<(Found, Vec<&str>)> = Vec::new();
    let mut others = LOCALES.into_iter().filter(|&locale| locale != options.locale);
    for locale in others.by_ref() {
        let run = |limits| errors(chunk, &Options { locale: locale.into(), limits, ..options.clone() });
        let found = run(share);
        let is_heavy = found.iter().any(|found| found.code == Code::LimitReached);
        // The same fault may read differently in another language, so only a new kind of error counts.
        let is_new = |error: &Found| problems.found.iter().all(|known| known.code != error.code);
        for error in if is_heavy { run(options.limits) } else { found }.into_iter().filter(is_new) {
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
        let message = format_args!(
            "the manifest is too slow to run in every locale, so {skipped} were not tried; raise --max-steps"
        );
        problems.add(Code::LocalesSkipped, At::File, message);
    }
}

fn errors(chunk: &Chunk, options: &Options) -> Vec<Found> {
    let (mut manifest, mut problems) = (Manifest::new(Ok(chunk.clone()), options), Problems::for_manifest());
    *manifest.vm().steps() = options.limits.steps.try_into().unwrap_or(i64::MAX);
    if let Err(fault) = check_manifest(&mut manifest, &mut problems) {
        problems.add_error(&Error::limit(fault, &options.limits));
    }
    problems.retain(|code| code.severity() == Severity::Error);
    problems.found
}
