//! Builds a table, nested ones included, from a constructor's template.

use super::{
    Entry, Gc, Heap, Result, Table, Value,
    resize::constructor_size,
    table::{MAX_SCANNED, filter_bit},
};
use crate::bytecode::TemplateEntry;

impl Heap {
    /// Builds the template that `next` points to, and leaves `next` at its end.
    ///
    /// # Safety
    /// The template must be a verified one, and `constants` those of its chunk.
    pub(super) unsafe fn instantiate(
        &mut self,
        next: &mut *const TemplateEntry,
        constants: *const Value,
    ) -> Result<Gc<Table>> {
        // SAFETY: the verifier has checked that the template is whole, that its counts are right and
        // its constants in range, and that it does not nest deeply.
        unsafe {
            let TemplateEntry { key: items, value: fields } = **next;
            let table = self.new_table_with(constructor_size(items as usize), fields as usize)?;
            let (mut entry, mut position) = (next.add(1), 0);
            let (entries, mut used, mut filter) = (table.entries.get(), 0, 0);
            let is_indexed = table.capacity() > MAX_SCANNED;
            for _ in 0..items + fields {
                let TemplateEntry { key, value } = *entry;
                entry = entry.add(1);
                let value = if value == TemplateEntry::NESTED {
                    *next = entry;
                    let nested = self.instantiate(next, constants)?;
                    entry = *next;
                    nested.into()
                } else {
                    *constants.add(value as usize)
                };
                match key {
                    TemplateEntry::POSITIONAL => {
                        table.set_item(position, value);
                        position += 1;
                    }
                    TemplateEntry::COMPUTED => {}
                    // A forged template may repeat a key, which would make the index quadratic.
                    _ if is_indexed => table.set(self, *constants.add(key as usize), value)?,
                    _ => {
                        let key = *constants.add(key as usize);
                        entries.add(used as usize).write(Entry { key: key.into(), value: value.into() });
                        (used, filter) = (used + 1, filter | filter_bit(key));
                    }
                }
            }
            if !is_indexed {
                table.used.set(used);
                table.filter.set(filter);
            }
            *next = entry;
            Ok(table)
        }
    }
}
