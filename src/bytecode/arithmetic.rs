//! What the arithmetic instructions compute, shared by the VM and the compiler's constant folding.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    /// Ignores its second operand.
    Negate,
}

impl Arithmetic {
    #[inline(always)]
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Modulo => left - floor(left / right) * right,
            Self::Power if right == 2.0 => left * left,
            Self::Power => left.powf(right),
            Self::Negate => -left,
        }
    }
}

/// `f64::floor` without the library call that it needs on baseline x86-64.
#[inline(always)]
pub fn floor(number: f64) -> f64 {
    // From here up every double is whole, so adding it rounds away the fraction.
    const WHOLE: f64 = (1u64 << 52) as f64;
    if number.abs() < WHOLE {
        let shift = WHOLE.copysign(number);
        let nearest = number + shift - shift;
        (nearest - if nearest > number { 1.0 } else { 0.0 }).copysign(number)
    } else {
        number
    }
}
