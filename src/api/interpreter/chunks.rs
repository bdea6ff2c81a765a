//! Runs chunks for the interpreter, and reports their errors.

use crate::{
    stdlib::{self, host::write_error, load_chunk},
    vm::{Args, Event, Fault, Native, Outcome, Result, Value, Vm, one},
};

static PROTECTED_CALL: Native = Native::new("?", |vm, args| Ok(vm.handled_call(args)));
static EXPLAIN: Native = Native::new("?", explain);

pub fn load_text(vm: &mut Vm, code: &[u8], name: &[u8]) -> Result<Value> {
    load_chunk(vm, code, 0, name, None, None)
}

/// Calls `function` for all its results. An error comes with its traceback.
pub fn call(vm: &mut Vm, function: Value, arguments: &[Value]) -> Result<Vec<Value>> {
    let top = vm.top();
    vm.results([(&PROTECTED_CALL).into(), function, (&EXPLAIN).into()])?;
    arguments.iter().try_for_each(|&argument| vm.push(argument))?;
    vm.call(2 + arguments.len())?;
    let (is_done, results) = (vm.values_from(top)[0].is_truthy(), vm.values_from(top + 1).to_vec());
    vm.truncate(top);
    if is_done { Ok(results) } else { Err(vm.raise(results[0])) }
}

/// The handler of errors that the script does not catch.
fn explain(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let error = args.get(vm, 1);
    let message = match vm.coerce_to_string(error)? {
        Some(message) => message.bytes().to_vec(),
        None if error.is_nil() => return one(error),
        None if vm.metamethod(error, Event::ToString).is_nil() => describe_object(error),
        None => return stdlib::to_string(vm, error).and_then(one),
    };
    let traceback = vm.traceback(vm.running_thread(), 1);
    vm.string([message, traceback].join(&b'\n')).and_then(one)
}

fn describe_object(error: Value) -> Vec<u8> {
    format!("(error object is a {} value)", error.type_name()).into()
}

pub fn report(vm: &mut Vm, prefix: &str, fault: Fault) {
    let message = match vm.catch(fault) {
        Ok(error) if error.is_nil() => return,
        Ok(error) => error.as_string().map_or_else(|| describe_object(error), |text| text.bytes().to_vec()),
        // There is no limit, so it was the user who stopped it.
        Err(Fault::Steps) => b"interrupted!".into(),
        Err(_) => b"not enough memory".into(),
    };
    _ = write_error(vm, &[prefix.as_bytes(), &message, b"\n"].concat());
}
