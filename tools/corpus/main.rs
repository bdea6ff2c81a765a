//! Writes the synthetic corpus as mod folders: `cargo run --example corpus -- DIR COUNT [SEED]`.

mod generator;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

fn write_corpus(folder: &str, count: &str, seed: &str) -> Result<(), Box<dyn Error>> {
    let count = count.parse().map_err(|error| format!("COUNT {count:?}: {error}"))?;
    let seed = seed.parse().map_err(|error| format!("SEED {seed:?}: {error}"))?;
    for (index, manifest) in generator::manifests(seed, count).into_iter().enumerate() {
        let mod_folder = Path::new(folder).join(format!("workshop-{}", 1_000_000 + index));
        fs::create_dir_all(&mod_folder)
            .and_then(|()| fs::write(mod_folder.join("modinfo.lua"), manifest))
            .map_err(|error| format!("{}: {error}", mod_folder.display()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [folder, count] => write_corpus(folder, count, "1"),
        [folder, count, seed] => write_corpus(folder, count, seed),
        _ => Err("usage: corpus DIR COUNT [SEED]".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
