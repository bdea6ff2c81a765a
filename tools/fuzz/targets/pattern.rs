//! Any pattern, subject and replacement, one to a line, end within the limits in both dialects.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::game::Profile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut lines = input.splitn(3, |&byte| byte == b'\n');
    let [pattern, subject, replacement] = [(); 3].map(|()| {
        lines.next().unwrap_or_default().iter().map(|byte| format!("\\{byte:03}")).collect::<String>()
    });
    let source = format!(
        r#"local p, s, r = "{pattern}", "{subject}", "{replacement}"
        local first, last = s:find(p, #r - 3)
        local is_inside = not first or (first >= 1 and last <= #s and last >= first - 1)
        result = {{ s:match(p) }}, s:gmatch(p)(), s:gsub(p, r)
        holds = is_inside"#
    );
    let profile = if input.len() % 2 == 0 { Profile::Modinfo } else { Profile::Lua };
    if let Some(json) = sandbox::run(source.as_bytes(), &sandbox::options(Some(profile))) {
        assert!(json.ends_with(br#""holds":true}"#));
    }
});
