//! The expected results are those of `string.match` in PUC Lua 5.1 and 5.2.

use super::*;
use Dialect::{Lua51, Lua52};

/// The captures joined by commas, `nil`, or the error.
fn outcome(subject: &str, pattern: &str, dialect: Dialect) -> String {
    let mut matcher = Matcher::new(subject.as_bytes(), pattern.as_bytes(), dialect);
    let mut run = || -> Result<String, PatternError> {
        if matcher.find(0, &mut 1_000_000)?.is_none() {
            return Ok("nil".to_owned());
        }
        let captures = (0..matcher.capture_count().max(1)).map(|index| {
            matcher.capture(index).map(|capture| match capture {
                Capture::Text(range) => subject[range].to_owned(),
                Capture::Position(offset) => (offset + 1).to_string(),
            })
        });
        Ok(captures.collect::<Result<Vec<_>, _>>()?.join(","))
    };
    run().unwrap_or_else(|error| error.to_string())
}

#[test]
fn both_dialects_agree() {
    for (subject, pattern, expected) in [
        ("  a b  ", "^%s*(.-)%s*$", "a b"),
        ("key = 12", "((%w+) = ()(%d+))", "key = 12,key,7,12"),
        ("ba", "^a", "nil"),
        ("a$b", "a$b", "a$b"),
        ("aab", "(a?)(a*)ab", "a,"),
        ("x(a(b)c)y", "%b()", "(a(b)c)"),
        ("'a'b'", "%b''", "'a'"),
        ("aB CD", "%f[%w]%u+%f[%z]", "CD"),
        ("say 'a\"b'", "(['\"])(.-)%1", "',a\"b"),
        ("a]-^b", "[]^-]+", "]-^"),
        ("abc123", "[^a-b%d]", "c"),
        ("a]", "[!-%%]", "]"),
        ("abcdef", "[a][b][c][d][e][f]", "abcdef"),
        ("aa", "()%1", "nil"),
        ("abc", "x[", "nil"),
        ("xbc", "x[", "malformed pattern (missing ']')"),
        ("a", "a%", "malformed pattern (ends with '%')"),
        ("a", "%fa", "missing '[' after '%f' in pattern"),
        ("a", "(a", "unfinished capture"),
        ("a", "a)", "invalid pattern capture"),
    ] {
        assert_eq!(outcome(subject, pattern, Lua51), expected, "{pattern}");
        assert_eq!(outcome(subject, pattern, Lua52), expected, "{pattern}");
    }
}

#[test]
fn the_dialects_differ() {
    for (subject, pattern, in_51, in_52) in [
        (" agg", "%g+", "gg", "agg"),
        ("a\0b", ".\0b", "a", "a\0b"),
        ("a", "%b(", "unbalanced pattern", "malformed pattern (missing arguments to '%b')"),
        ("a", "(a%1)", "invalid capture index", "invalid capture index %1"),
    ] {
        assert_eq!(outcome(subject, pattern, Lua51), in_51);
        assert_eq!(outcome(subject, pattern, Lua52), in_52);
    }
    assert!(is_plain(b"a)\0.", Lua51));
    assert!(!is_plain(b"a)\0.", Lua52));
}

#[test]
fn limits_hold_exactly() {
    for (dialect, depth) in [(Lua52, 199), (Lua51, MAX_DEPTH_51)] {
        let subject = "a".repeat(depth + 1);
        assert_eq!(outcome(&subject, &"a?".repeat(depth), dialect), subject[1..]);
        assert_eq!(outcome(&subject, &"a?".repeat(depth + 1), dialect), "pattern too complex");
        assert_eq!(outcome("", &"()".repeat(32), dialect), ["1"; 32].join(","));
        assert_eq!(outcome("", &"()".repeat(33), dialect), "too many captures");
    }
}

#[test]
fn costly_searches_run_out_of_steps() {
    let subject = "a".repeat(20_000);
    let long_sets = format!("[{subject}]").repeat(CACHED_SETS + 1) + "b";
    for pattern in [".-.-.-b", "a*b", "%bab", "(a*)%1b", &long_sets] {
        assert_eq!(outcome(&subject, pattern, Lua52), PatternError::OutOfSteps.to_string());
    }
}

#[test]
fn a_caret_anchors_at_the_start_of_the_search_unless_literal() {
    assert_eq!(Matcher::new(b"ba^a", b"^a", Lua52).find(1, &mut 100), Ok(Some(1..2)));
    assert_eq!(Matcher::unanchored(b"ba^a", b"^a", Lua52).find(1, &mut 100), Ok(Some(2..4)));
    assert_eq!(Matcher::new(b"a", b"", Lua52).find(2, &mut 100), Ok(None));
}
