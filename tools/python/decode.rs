//! The library's JSON as Python values. It takes half the time of `json.loads`, and does not recurse, so a deep
//! syntax tree is no trouble.

use foldhash::HashMap;
use jiter::{Jiter, JiterError, Peek};
use pyo3::{
    IntoPyObjectExt,
    exceptions::PyValueError,
    prelude::*,
    types::{PyDict, PyInt, PyList, PyString},
};

/// Where the next value goes.
enum Place<'py> {
    Item(Bound<'py, PyList>),
    Member(Bound<'py, PyDict>, Bound<'py, PyString>),
}

#[pyfunction]
pub fn decode<'py>(python: Python<'py>, json: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let json = &mut Jiter::new(json);
    // A few keys make up most of a result, and Python need hash each only once.
    let mut keys = HashMap::<String, Bound<PyString>>::default();
    let mut shared = |key: &str| {
        let known = keys.get(key).cloned();
        known.unwrap_or_else(|| keys.entry(key.into()).or_insert(PyString::new(python, key)).clone())
    };
    let mut whole = python.None().into_bound(python);
    let mut open = Vec::new();
    loop {
        let (value, inside) = match json.peek().map_err(malformed)? {
            Peek::Array => {
                let list = PyList::empty(python);
                (list.clone().into_any(), json.known_array().map_err(malformed)?.map(|_| Place::Item(list)))
            }
            Peek::Object => {
                let dict = PyDict::new(python);
                let key = json.known_object().map_err(malformed)?.map(&mut shared);
                (dict.clone().into_any(), key.map(|key| Place::Member(dict, key)))
            }
            first => (scalar(python, json, first)?, None),
        };
        match open.last() {
            Some(Place::Item(list)) => list.append(value)?,
            Some(Place::Member(dict, key)) => dict.set_item(key, value)?,
            None => whole = value,
        }
        let mut next = inside;
        while next.is_none() {
            next = match open.pop() {
                Some(Place::Member(dict, _)) => {
                    json.next_key().map_err(malformed)?.map(|key| Place::Member(dict, shared(key)))
                }
                Some(item) => json.array_step().map_err(malformed)?.map(|_| item),
                None => return Ok(whole),
            };
        }
        open.extend(next);
    }
}

fn scalar<'py>(python: Python<'py>, json: &mut Jiter, first: Peek) -> PyResult<Bound<'py, PyAny>> {
    match first {
        Peek::Null => json.known_null().map_err(malformed).map(|()| python.None().into_bound(python)),
        Peek::True | Peek::False => json.known_bool(first).map_err(malformed)?.into_bound_py_any(python),
        Peek::String => json.known_str().map_err(malformed)?.into_bound_py_any(python),
        _ => {
            let text = String::from_utf8_lossy(json.next_number_bytes().map_err(malformed)?);
            match text.parse::<i64>() {
                Ok(whole) => whole.into_bound_py_any(python),
                Err(_) if text.contains(['.', 'e', 'E']) => text.parse::<f64>()?.into_bound_py_any(python),
                Err(_) => python.get_type::<PyInt>().call1((text,)),
            }
        }
    }
}

fn malformed(error: JiterError) -> PyErr {
    PyValueError::new_err(error.to_string())
}
