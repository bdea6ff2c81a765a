//! Thousands of manifests, in memory and on one thread, each in a fresh state under the default limits.
//!
//! They come from the folder in `DSTLUA_CORPUS`, or else from the seeded generator.

#[path = "../tools/corpus/generator.rs"]
mod generator;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use dstlua::{
    Dialect, Limits,
    game::{self, Evaluation, Options, files::find_mods},
    syntax::{self, Tree},
};
use std::{hint::black_box, time::Duration};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn sources() -> Vec<Vec<u8>> {
    match std::env::var_os("DSTLUA_CORPUS") {
        Some(folder) => {
            find_mods(&[folder.into()]).map(|found| found.read(&Limits::default()).unwrap().bytes).collect()
        }
        None => generator::manifests(1, 2000).into_iter().map(String::into_bytes).collect(),
    }
}

fn corpus(criterion: &mut Criterion) {
    let sources = sources();
    assert!(!sources.is_empty(), "DSTLUA_CORPUS holds no manifest");
    let options = Options { folder_name: "workshop-1".into(), ..Options::default() };
    let compiled = || sources.iter().filter_map(|source| game::compile(source, &options).ok());
    let files: Vec<_> = compiled().map(|chunk| chunk.to_bytecode(false)).collect();

    let mut group = criterion.benchmark_group("corpus");
    group.sample_size(30).measurement_time(Duration::from_secs(4)).warm_up_time(Duration::from_secs(1));
    group.throughput(Throughput::Bytes(sources.iter().map(|source| source.len() as u64).sum()));
    let mut each = |id: &str, inputs: &[Vec<u8>], work: &dyn Fn(&[u8])| {
        group.bench_function(id, |bencher| {
            bencher.iter(|| {
                syntax::clear_caches();
                inputs.iter().for_each(|input| work(input));
            });
        });
    };
    each("source_to_json", &sources, &|source| drop(black_box(game::run(source, &options))));
    each("bytecode_to_json", &files, &|file| drop(black_box(game::run(file, &options))));
    each("parse", &sources, &|source| drop(black_box(Tree::parse(source, Dialect::Lua51))));
    each("parse_and_lower", &sources, &|source| drop(black_box(game::compile(source, &options))));
    each("load", &files, &|file| drop(black_box(game::compile(file, &options))));
    // Made only now: thousands of live chunks scatter the allocator's free memory, which the job itself never does.
    let chunks: Vec<_> = compiled().collect();
    let evaluate = |chunk| Evaluation::new(chunk, &options).unwrap();
    group.bench_function("execute", |bencher| bencher.iter(|| chunks.iter().map(evaluate).for_each(drop)));
    group.bench_function("json", |bencher| {
        let write = |evaluations: &mut Vec<Evaluation>| {
            let mut json = Vec::new();
            for evaluation in evaluations {
                json.clear();
                black_box(evaluation.write_json(&mut json, &mut Vec::new())).unwrap();
            }
        };
        bencher.iter_batched_ref(|| chunks.iter().map(evaluate).collect(), write, BatchSize::PerIteration);
    });
    group.finish();
}

criterion_group!(benches, corpus);
criterion_main!(benches);
