//! JSON of a fixed shape whose leaves are a script's values, written within the state's limits.

use crate::{
    Encoding,
    game::manifest::{is_text, to_text},
    json::{Style, Writer},
    vm::{Fault, Result, Value, Vm},
};
use serde::Serialize;

/// The steps that each warning of the JSON writer costs, as it searches for a path to name.
const WARNING_COST: usize = 200;

/// Every value is followed by a comma, and the end of a list or an object takes the last one away.
pub(super) struct Emitter<'a> {
    pub vm: &'a mut Vm,
    out: &'a mut Vec<u8>,
    /// The length that `out` may reach.
    end: usize,
    is_indented: bool,
    depth: usize,
    encoding: Encoding,
    /// What the JSON writer said of the latest value, and the first thing of each kind that it said.
    latest_warnings: Vec<String>,
    pub warnings: Vec<String>,
    /// The top-level field being written.
    subject: &'static str,
    has_warned_of: [bool; 2],
}

impl<'a> Emitter<'a> {
    pub fn new(vm: &'a mut Vm, style: Style, out: &'a mut Vec<u8>) -> Self {
        Self {
            end: out.len().saturating_add(vm.output_left()),
            vm,
            out,
            is_indented: style.is_indented,
            depth: 0,
            encoding: style.encoding,
            latest_warnings: Vec::new(),
            warnings: Vec::new(),
            subject: "",
            has_warned_of: [false; 2],
        }
    }

    /// Starts an item of a list.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn item(&mut self) -> &mut Self {
        if self.is_indented {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + 2 * self.depth, b' ');
        }
        self
    }

    /// Starts a member of an object.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn key(&mut self, name: &'static str) -> &mut Self {
        if self.depth == 1 {
            self.subject = name;
        }
        self.item();
        self.out.reserve(name.len() + 3);
        self.out.push(b'"');
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        if self.is_indented {
            self.out.push(b' ');
        }
        self
    }

    #[inline(always)]
    pub fn object(&mut self, members: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.nested(*b"{}", members)
    }

    #[inline(always)]
    pub fn list<T>(
        &mut self,
        mut items: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.nested(*b"[]", |json| items.try_for_each(|item| write(json.item(), item)))
    }

    #[inline(always)]
    fn nested(&mut self, [open, close]: [u8; 2], inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.out.push(open);
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        if self.out.pop_if(|last| *last == b',').is_some() {
            self.item();
        }
        self.out.push(close);
        self.end_value()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn end_value(&mut self) -> Result<()> {
        if self.out.len() > self.end {
            return Err(Fault::Output);
        }
        if self.depth > 0 {
            self.out.push(b',');
        }
        Ok(())
    }

    /// A Rust value, on one line.
    pub fn plain(&mut self, value: impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut *self.out, &value).expect("writing to memory does not fail");
        self.end_value()
    }

    /// Any Lua value, on one line.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn value(&mut self, value: Value) -> Result<()> {
        self.with_writer(|writer| writer.write_value(value))
    }

    /// A table as an object, whatever its keys. Any other value gives an empty one.
    pub fn value_as_object(&mut self, value: Value) -> Result<()> {
        let empty = self.vm.heap.new_table()?;
        self.with_writer(|writer| writer.write_globals(value.as_table().unwrap_or(empty), empty))
    }

    /// The value as `tostring` gives it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn string(&mut self, value: Value) -> Result<()> {
        if value.as_string().is_some() {
            self.value(value)
        } else {
            self.plain(String::from_utf8_lossy(&to_text(value)))
        }
    }

    /// A string or a number as a string. Anything else is `""`.
    pub fn text(&mut self, value: Value) -> Result<()> {
        if is_text(value) { self.string(value) } else { self.plain("") }
    }

    /// A string or a number as a string. Anything else is null.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn text_or_null(&mut self, value: Value) -> Result<()> {
        if is_text(value) {
            return self.string(value);
        }
        self.out.extend_from_slice(b"null,");
        Ok(())
    }

    #[inline(always)]
    fn with_writer(&mut self, write: impl FnOnce(Writer) -> Result<()>) -> Result<()> {
        let style = Style { is_indented: false, encoding: self.encoding };
        write(Writer::new(self.vm, style, self.out, &mut self.latest_warnings))?;
        if !self.latest_warnings.is_empty() {
            self.keep_new_warnings()?;
        }
        self.end_value()
    }

    /// The writer names a path from the value that it was given, which means nothing to the reader.
    #[cold]
    fn keep_new_warnings(&mut self) -> Result<()> {
        self.vm.charge(WARNING_COST * self.latest_warnings.len())?;
        for warning in self.latest_warnings.drain(..) {
            let is_about_text = warning.ends_with(&self.encoding.warning(""));
            if !std::mem::replace(&mut self.has_warned_of[usize::from(is_about_text)], true) {
                self.warnings.push(if is_about_text {
                    self.encoding.warning(&format!("text in `{}`", self.subject))
                } else {
                    format!("`{}` holds a table inside itself, which is written as null", self.subject)
                });
            }
        }
        Ok(())
    }
}
