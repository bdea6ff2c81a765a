//! The `math` library.

use super::{functions, register};
use crate::{
    bytecode::floor,
    vm::{Args, Gc, NOTHING, Outcome, Result, Table, Vm, one},
};
use std::f64::consts::PI;

const RADIANS_PER_DEGREE: f64 = PI / 180.0;
/// The steps that the slowest call of a transcendental function takes.
const SLOW: usize = 20;

functions! { FUNCTIONS:
    "abs" => |vm, args| one(args.number(vm, 1)?.abs()),
    "acos" => |vm, args| slow(vm, args, f64::acos),
    "asin" => |vm, args| slow(vm, args, f64::asin),
    "atan" => |vm, args| slow(vm, args, f64::atan),
    "atan2" => |vm, args| vm.charge(SLOW).and(one(args.number(vm, 1)?.atan2(args.number(vm, 2)?))),
    "ceil" => |vm, args| one(-floor(-args.number(vm, 1)?)),
    "cos" => |vm, args| slow(vm, args, f64::cos),
    "cosh" => |vm, args| slow(vm, args, f64::cosh),
    "deg" => |vm, args| one(args.number(vm, 1)? / RADIANS_PER_DEGREE),
    "exp" => |vm, args| slow(vm, args, f64::exp),
    "floor" => |vm, args| one(floor(args.number(vm, 1)?)),
    "fmod" => remainder,
    "frexp" => split_exponent,
    "ldexp" => |vm, args| one(libm::scalbn(args.number(vm, 1)?, args.integer(vm, 2)? as i32)),
    "log" => logarithm,
    "log10" => |vm, args| slow(vm, args, f64::log10),
    "max" => |vm, args| extreme(vm, args, |candidate, best| candidate > best),
    "min" => |vm, args| extreme(vm, args, |candidate, best| candidate < best),
    "modf" => split_fraction,
    "pow" => |vm, args| vm.charge(SLOW).and(one(args.number(vm, 1)?.powf(args.number(vm, 2)?))),
    "rad" => |vm, args| one(args.number(vm, 1)? * RADIANS_PER_DEGREE),
    "random" => random,
    "randomseed" => random_seed,
    "sin" => |vm, args| slow(vm, args, f64::sin),
    "sinh" => |vm, args| slow(vm, args, f64::sinh),
    "sqrt" => |vm, args| one(args.number(vm, 1)?.sqrt()),
    "tan" => |vm, args| slow(vm, args, f64::tan),
    "tanh" => |vm, args| slow(vm, args, f64::tanh),
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)?;
    vm.set_field(library, "huge", f64::INFINITY)?;
    vm.set_field(library, "pi", PI)
}

#[inline(always)]
fn slow(vm: &mut Vm, args: Args, function: fn(f64) -> f64) -> Result<Outcome> {
    vm.charge(SLOW)?;
    one(function(args.number(vm, 1)?))
}

fn remainder(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (dividend, divisor) = (args.number(vm, 1)?, args.number(vm, 2)?);
    // The time grows with the difference of the exponents.
    vm.charge(if (dividend / divisor).abs() < 1e18 { SLOW } else { 1000 })?;
    one(dividend % divisor)
}

fn split_exponent(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (fraction, exponent) = libm::frexp(args.number(vm, 1)?);
    vm.results([fraction.into(), i64::from(exponent).into()])
}

fn split_fraction(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (fraction, whole) = libm::modf(args.number(vm, 1)?);
    vm.results([whole.into(), fraction.into()])
}

fn logarithm(vm: &mut Vm, args: Args) -> Result<Outcome> {
    vm.charge(SLOW)?;
    let number = args.number(vm, 1)?;
    one(match args.optional(vm, 2, Args::number)? {
        None => number.ln(),
        Some(10.0) => number.log10(),
        Some(base) => number.ln() / base.ln(),
    })
}

#[inline(always)]
fn extreme(vm: &mut Vm, args: Args, beats: fn(f64, f64) -> bool) -> Result<Outcome> {
    let mut best = args.number(vm, 1)?;
    for number in 2..=args.count() {
        let candidate = args.number(vm, number)?;
        best = if beats(candidate, best) { candidate } else { best };
    }
    one(best)
}

/// Starts from a fixed seed, so a script gives the same result on every run until it sets another.
struct Generator(fastrand::Rng);

impl Default for Generator {
    fn default() -> Self {
        Self(fastrand::Rng::with_seed(0))
    }
}

fn random(vm: &mut Vm, args: Args) -> Result<Outcome> {
    const STEP: f64 = 1.0 / (1u64 << 53) as f64;
    let fraction = (vm.extension::<Generator>().0.u64(..) >> 11) as i64 as f64 * STEP;
    let (low, high) = match args.count() {
        0 => return one(fraction),
        1 => (1.0, args.number(vm, 1)?),
        2 => (args.number(vm, 1)?, args.number(vm, 2)?),
        _ => return Err(vm.error("wrong number of arguments")),
    };
    if low <= high {
        one(floor(fraction * (high - low + 1.0)) + low)
    } else {
        Err(vm.bad_argument(args.count(), "interval is empty"))
    }
}

fn random_seed(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let seed = args.integer(vm, 1)?;
    vm.extension::<Generator>().0.seed(seed as u64);
    NOTHING
}
