//! Builds a table, nested ones included, from a constructor's template.

use super::{Gc, Heap, Result, Table, Value, resize::constructor_size};
use crate::bytecode::TemplateEntry;
use std::slice::Iter;

impl Heap {
    /// Reads one whole template from `entries`. The verifier has bounded its depth.
    pub(super) fn instantiate(
        &mut self,
        entries: &mut Iter<TemplateEntry>,
        constants: &[Value],
    ) -> Result<Gc<Table>> {
        let TemplateEntry { key: items, value: fields } = *entries.next().expect("templates are verified");
        let table = self.new_table_with(constructor_size(items as usize), fields as usize)?;
        let mut position = 0;
        for _ in 0..items + fields {
            let entry = *entries.next().expect("templates are verified");
            let value = match entry.value {
                TemplateEntry::NESTED => self.instantiate(entries, constants)?.into(),
                constant => constants[constant as usize],
            };
            match entry.key {
                TemplateEntry::POSITIONAL => {
                    table.set_item(position, value);
                    position += 1;
                }
                TemplateEntry::COMPUTED => {}
                key => table.append(constants[key as usize], value),
            }
        }
        Ok(table)
    }
}
