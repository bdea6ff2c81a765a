//! The limit on JSON that the caller turns into values of its own.
//!
//! A few lines of Lua can nest one table millions of times. That fits the limit on output, but as maps or
//! dicts it takes forty times the room of its JSON.

use crate::{Error, Limit, Limits, Result};

/// About how many bytes Go and Python take for an object, an array and each further value.
const COSTS: [(u8, usize); 3] = [(b'{', 256), (b'[', 64), (b',', 16)];

/// Fails if `json`, once decoded, would be past the limit on memory. Marks inside strings count too.
pub fn check_decoded_size(json: &[u8], limits: &Limits) -> Result<()> {
    let cost = |&(mark, cost): &(u8, usize)| memchr::memchr_iter(mark, json).count() as u64 * cost as u64;
    let is_small = json.len().saturating_mul(COSTS[0].1) <= limits.memory;
    if is_small || COSTS.iter().map(cost).sum::<u64>() <= limits.memory as u64 {
        return Ok(());
    }
    Err(Error::past(Limit::Memory, limits).about("the result has too many tables"))
}
