//! `table.sort`.
//!
//! Programs come to depend on where a sort leaves equal items, so the general case is PUC Lua's kind
//! of quicksort: the median of three as the pivot, and the same comparisons in the same order.

use super::table::length;
use crate::vm::{Args, BYTES_PER_STEP, Gc, NOTHING, Outcome, Result, Table, Value, Vm};

pub(super) fn sort(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    let count = length(vm, table)?;
    let order = args.optional(vm, 2, Args::function)?;
    if order.is_some() || !sort_plain_values(vm, table, count)? {
        Sorter { vm, table, order }.sort(1, count)?;
    }
    NOTHING
}

/// Sorts a list of only numbers or only strings, where equal items cannot be told apart.
fn sort_plain_values(vm: &mut Vm, table: Gc<Table>, count: i64) -> Result<bool> {
    let Some(items) = usize::try_from(count).ok().and_then(|count| table.items().get(..count)) else {
        return Ok(false);
    };
    let (items, rounds) = (items.iter().map(|item| item.get()), count.max(1).ilog2() as usize + 1);
    let store = |(position, value)| table.set_item(position, value);
    let is_ordinary = |number: &f64| !number.is_nan() && number.to_bits() != (-0.0f64).to_bits();
    vm.charge(items.len())?;
    if let Some(mut numbers) =
        items.clone().map(|item| item.as_number().filter(is_ordinary)).collect::<Option<Vec<_>>>()
    {
        vm.charge(numbers.len() * rounds / 2)?;
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.into_iter().map(Value::from).enumerate().for_each(store);
    } else if let Some(mut strings) = items.map(Value::as_string).collect::<Option<Vec<_>>>() {
        let work: u64 =
            strings.iter().map(|string| 4 + (string.bytes().len() / (4 * BYTES_PER_STEP)) as u64).sum();
        vm.charge(work.saturating_mul(rounds as u64).try_into().unwrap_or(isize::MAX as usize))?;
        strings.sort_unstable_by(|one, other| one.bytes().cmp(other.bytes()));
        strings.into_iter().map(Value::from).enumerate().for_each(store);
    } else {
        return Ok(false);
    }
    Ok(true)
}

struct Sorter<'a> {
    vm: &'a mut Vm,
    table: Gc<Table>,
    order: Option<Value>,
}

impl Sorter<'_> {
    #[inline(always)]
    fn item(&self, key: i64) -> Value {
        self.table.get_integer(key)
    }

    /// A call pays for itself, and with that for reading the items.
    #[inline]
    fn precedes(&mut self, left: Value, right: Value) -> Result<bool> {
        match self.order {
            Some(order) => self.vm.call_one(order, &[left, right]).map(Value::is_truthy),
            None => self.vm.heap.charge_reads(4).and_then(|()| self.vm.is_less(left, right)),
        }
    }

    fn swap(&mut self, one: i64, other: i64) -> Result<()> {
        let (first, second) = (self.item(one), self.item(other));
        self.table.set_integer(&mut self.vm.heap, one, second)?;
        self.table.set_integer(&mut self.vm.heap, other, first)
    }

    /// Puts two items in order, and says whether they were not.
    fn arrange(&mut self, low: i64, high: i64) -> Result<bool> {
        let is_reversed = self.precedes(self.item(high), self.item(low))?;
        if is_reversed {
            self.swap(low, high)?;
        }
        Ok(is_reversed)
    }

    /// Recurses only into the shorter part, so the depth is logarithmic.
    fn sort(&mut self, mut low: i64, mut high: i64) -> Result<()> {
        while low < high {
            let middle = (low + high) / 2;
            self.arrange(low, high)?;
            if high - low > 1 && !self.arrange(low, middle)? {
                self.arrange(middle, high)?;
            }
            if high - low <= 2 {
                break;
            }
            let split = self.partition(low, middle, high)?;
            if split - low < high - split {
                self.sort(low, split - 1)?;
                low = split + 1;
            } else {
                self.sort(split + 1, high)?;
                high = split - 1;
            }
        }
        Ok(())
    }

    /// Splits around the item at `middle`, and gives where that ends up. The items at the two ends
    /// stop the scans, unless the order is inconsistent.
    fn partition(&mut self, low: i64, middle: i64, high: i64) -> Result<i64> {
        const INCONSISTENT: &str = "invalid order function for sorting";
        let pivot = self.item(middle);
        // The order function may take the pivot out of the table.
        self.vm.push(pivot)?;
        self.swap(middle, high - 1)?;
        let (mut up, mut down) = (low + 1, high - 2);
        loop {
            while self.precedes(self.item(up), pivot)? {
                if up >= high {
                    return Err(self.vm.error(INCONSISTENT));
                }
                up += 1;
            }
            while self.precedes(pivot, self.item(down))? {
                if down <= low {
                    return Err(self.vm.error(INCONSISTENT));
                }
                down -= 1;
            }
            if down < up {
                self.vm.pop();
                return self.swap(high - 1, up).map(|()| up);
            }
            self.swap(up, down)?;
            (up, down) = (up + 1, down - 1);
        }
    }
}
