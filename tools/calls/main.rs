//! Prints a line for each kind of call between Rust and Lua: its name, and the seconds that one takes in
//! dstlua and in mlua with Lua 5.4.

use std::{error::Error, hint::black_box, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 5;
const CALLS: u32 = 200_000;
const CALLER: &str = "local count = ... local add = add for i = 1, count do add(i, 1) end";

/// `ours` and `theirs` take turns, and each makes `count` calls.
fn compare(
    name: &str,
    count: u32,
    mut ours: impl FnMut() -> Result<()>,
    mut theirs: impl FnMut() -> Result<()>,
) -> Result<()> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (work, times) in
            [&mut ours as &mut dyn FnMut() -> Result<()>, &mut theirs].into_iter().zip(&mut times)
        {
            let start = Instant::now();
            work()?;
            times.push(start.elapsed().as_secs_f64() / f64::from(count));
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    println!("{name}\t{}\t{}", times[0][ROUNDS / 2], times[1][ROUNDS / 2]);
    Ok(())
}

fn repeated<T, E: Error + 'static>(
    count: u32,
    mut call: impl FnMut() -> std::result::Result<T, E>,
) -> impl FnMut() -> Result<()> {
    move || Ok((0..count).try_for_each(|_| call().map(|result| _ = black_box(result)))?)
}

fn main() -> Result<()> {
    let mut lua = dstlua::Lua::new();
    let peer = mlua::Lua::new();
    lua.register("add", |_, (one, other): (f64, f64)| Ok(one + other))?;
    peer.globals().set("add", peer.create_function(|_, (one, other): (f64, f64)| Ok(one + other))?)?;

    let caller = format!("return function(...) {CALLER} end");
    let (ours, theirs): (dstlua::Function, mlua::Function) = (lua.eval(&caller)?, peer.load(&caller).eval()?);
    compare(
        "Lua calls Rust with two numbers",
        CALLS,
        repeated(1, || ours.call::<()>(&mut lua, CALLS)),
        repeated(1, || theirs.call::<()>(CALLS)),
    )?;

    let identity = "return function(value) return value end";
    let (ours, theirs): (dstlua::Function, mlua::Function) =
        (lua.eval(identity)?, peer.load(identity).eval()?);
    compare(
        "Rust calls Lua with a number",
        CALLS,
        repeated(CALLS, || ours.call::<f64>(&mut lua, 1.5)),
        repeated(CALLS, || theirs.call::<f64>(1.5)),
    )?;
    for size in [10, 10_000] {
        let count = CALLS / size;
        let text = "x".repeat(size as usize);
        compare(
            &format!("Rust calls Lua with a string of {size} bytes"),
            count,
            repeated(count, || ours.call::<String>(&mut lua, &*text)),
            repeated(count, || theirs.call::<String>(&*text)),
        )?;
        let numbers = vec![1.5; size as usize];
        compare(
            &format!("Rust calls Lua with a list of {size} numbers"),
            count,
            repeated(count, || ours.call::<Vec<f64>>(&mut lua, numbers.clone())),
            repeated(count, || theirs.call::<Vec<f64>>(numbers.clone())),
        )?;
    }
    compare(
        "A new state with its libraries",
        1000,
        repeated(1000, || Ok::<_, dstlua::Error>(dstlua::Lua::new())),
        repeated(1000, || Ok::<_, mlua::Error>(mlua::Lua::new())),
    )
}
