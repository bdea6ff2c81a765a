//! dstlua's functions, as WebAssembly exports. Results cross as JSON text or bytes, and a failure is
//! thrown as the JSON text of the error. `../src` checks the arguments and gives them their types.

use dstlua::{
    Limits,
    game::{self, Evaluation, Installed, Options, Output, edit::Edit},
    syntax::Format,
};
use js_sys::JsString;
use serde::Serialize;
use serde_json::Value as Json;
use wasm_bindgen::prelude::*;

/// Smaller and quicker than the default.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen]
extern "C" {
    /// Collects what a call gives beside its result.
    #[wasm_bindgen(typescript_type = "import('../src/notes.js').Notes")]
    pub type Notes;

    #[wasm_bindgen(method, js_name = addWarning)]
    fn add_warning(this: &Notes, message: &str);

    #[wasm_bindgen(method, setter)]
    fn set_printed(this: &Notes, text: &str);

    #[wasm_bindgen(method, setter)]
    fn set_partial(this: &Notes, json: &str);
}

/// An error as JSON.
pub struct Failure(String);

type Result<T> = std::result::Result<T, Failure>;

impl From<dstlua::Error> for Failure {
    fn from(error: dstlua::Error) -> Self {
        Self(to_json(&error))
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0.into()
    }
}

fn usage(message: impl ToString) -> Failure {
    Failure(format!(r#"{{"kind":"usage","message":{}}}"#, to_json(&message.to_string())))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only string keys")
}

fn utf8(json: &[u8]) -> &str {
    simdutf8::basic::from_utf8(json).expect("JSON is UTF-8")
}

fn from_json(text: &str) -> Result<Json> {
    serde_json::from_str(text).map_err(|error| usage(format!("cannot pass this value: {error}")))
}

fn members(object: &str) -> Result<serde_json::Map<String, Json>> {
    let Json::Object(members) = from_json(object)? else { return Err(usage("expected an object")) };
    Ok(members)
}

/// One call: its options, then any one of the operations.
#[wasm_bindgen]
pub struct Call {
    options: Options,
    installed: Option<Installed>,
    notes: Notes,
}

#[wasm_bindgen]
impl Call {
    #[wasm_bindgen(constructor)]
    pub fn new(notes: Notes, file_name: String, folder_name: Option<String>, locale: Option<String>) -> Self {
        let default = Options::default();
        let folder_name = folder_name.unwrap_or(default.folder_name);
        let locale = locale.unwrap_or(default.locale);
        Self { options: Options { file_name, folder_name, locale, ..default }, installed: None, notes }
    }

    pub fn choose_profile(&mut self, name: &str) -> Result<()> {
        self.options.profile = Some(name.parse().map_err(usage)?);
        Ok(())
    }

    pub fn preset(&mut self, globals: &str) -> Result<()> {
        self.options.presets = members(globals)?.into_iter().collect();
        Ok(())
    }

    /// The casts saturate, so `Infinity` lifts a limit.
    pub fn limit(
        &mut self,
        source: Option<f64>,
        steps: Option<f64>,
        memory: Option<f64>,
        output: Option<f64>,
    ) {
        let default = Limits::default();
        self.options.limits = Limits {
            source: source.map_or(default.source, |bytes| bytes as usize),
            steps: steps.map_or(default.steps, |count| count as u64),
            memory: memory.map_or(default.memory, |bytes| bytes as usize),
            output: output.map_or(default.output, |bytes| bytes as usize),
        };
    }

    /// How much of an input is worth copying in: one byte more than this is over the limit.
    pub fn source_limit(&self) -> f64 {
        self.options.limits.source as f64
    }

    /// Says that the installed mods are known, though there may be none.
    pub fn expect_mods(&mut self) {
        self.installed.get_or_insert_default();
    }

    pub fn install(&mut self, folder_name: String, manifest: Vec<u8>) {
        self.installed.get_or_insert_default().add(folder_name, manifest);
    }

    pub fn run(&self, input: &[u8]) -> Result<JsString> {
        let mut evaluation = Evaluation::new(&game::compile(input, &self.options)?, &self.options)?;
        self.notes.set_printed(&String::from_utf8_lossy(&evaluation.take_printed()));
        let mut partial = Vec::new();
        if evaluation.error().is_some() && evaluation.write_json(&mut partial, &mut Vec::new()).is_ok() {
            self.notes.set_partial(utf8(&partial));
        }
        Ok(self.finish(evaluation.into_output()?))
    }

    pub fn compile(&self, input: &[u8], strip: bool) -> Result<Vec<u8>> {
        Ok(game::compile(input, &self.options)?.to_bytecode(strip))
    }

    pub fn listing(&self, input: &[u8]) -> Result<String> {
        Ok(game::compile(input, &self.options)?.to_string())
    }

    pub fn tree(&self, input: &[u8]) -> Result<String> {
        Ok(game::tree(input, Format::Json, &self.options)?)
    }

    pub fn info(&self, input: &[u8]) -> Result<JsString> {
        Ok(self.finish(game::info_json(input, &self.options)?))
    }

    pub fn check(&self, input: &[u8]) -> String {
        to_json(&game::check(input, &self.options, self.installed.as_ref()))
    }

    pub fn list_mods(&self, input: &[u8]) -> Result<String> {
        let list = game::list_mods(input, &self.options, self.installed.as_ref())?;
        list.problems.iter().for_each(|found| self.notes.add_warning(&found.problem.message));
        Ok(to_json(&list.mods))
    }

    pub fn patch(&self, input: &[u8], patch: &str) -> Result<Vec<u8>> {
        self.edit(input, &Edit::Patch(from_json(patch)?))
    }

    pub fn enable(&self, input: &[u8], ids: Vec<String>) -> Result<Vec<u8>> {
        self.edit(input, &Edit::Enable(ids))
    }

    pub fn disable(&self, input: &[u8], ids: Vec<String>) -> Result<Vec<u8>> {
        self.edit(input, &Edit::Disable(ids))
    }

    pub fn remove(&self, input: &[u8], ids: Vec<String>) -> Result<Vec<u8>> {
        self.edit(input, &Edit::Remove(ids))
    }

    pub fn configure(&self, input: &[u8], id: String, values: &str) -> Result<Vec<u8>> {
        self.edit(input, &Edit::Set { id, values: members(values)? })
    }
}

impl Call {
    fn edit(&self, input: &[u8], edit: &Edit) -> Result<Vec<u8>> {
        let edited = game::edit::apply(input, edit, &self.options)?;
        edited.warnings.iter().for_each(|warning| self.notes.add_warning(warning));
        Ok(edited.source)
    }

    fn finish(&self, output: Output) -> JsString {
        output.warnings.iter().for_each(|warning| self.notes.add_warning(warning));
        utf8(&output.json).into()
    }
}
