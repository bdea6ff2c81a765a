//! Any bytes parse, and print back exactly.
#![no_main]

use dstlua::{Dialect, syntax::Tree};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let dialect = if source.len() % 2 == 0 { Dialect::Lua51 } else { Dialect::Lua52 };
    let tree = Tree::parse(source, dialect);
    assert_eq!(tree.to_bytes(), source);
    assert!(tree.errors().iter().all(|error| source.get(error.range.clone()).is_some()));
    // The second parse shares what the first has built, and must not differ.
    let again = Tree::parse(source, dialect);
    assert_eq!(
        (format!("{:?}", again.root()), again.errors()),
        (format!("{:?}", tree.root()), tree.errors())
    );
});
