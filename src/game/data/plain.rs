//! Lua values that outlive their state.

use super::value::{Outline, Value};
use crate::number;
use indexmap::IndexMap;
use std::{
    cell::OnceCell,
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

/// Tables are equal if their contents are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Data {
    #[default]
    Nil,
    Scalar(Scalar),
    Table(Rc<Table>),
}

/// A key, or a value that is no table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Boolean(bool),
    /// The bits of a double. There is one zero and one NaN.
    Number(u64),
    String(Rc<[u8]>),
    /// What cannot be written: a function, or a table used as a key. Keys are numbered within their table.
    Opaque(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// A removed key stays, with nil, so that removing takes constant time and keeps the order.
    pairs: IndexMap<Scalar, Data>,
    digest: OnceCell<u128>,
}

impl Scalar {
    pub fn from_number(number: f64) -> Self {
        Self::Number(if number.is_nan() { f64::NAN } else { number + 0.0 }.to_bits())
    }

    pub fn index(index: usize) -> Self {
        Self::from_number(index as f64)
    }

    pub fn string(bytes: impl AsRef<[u8]>) -> Self {
        Self::String(bytes.as_ref().into())
    }

    /// The value, if it can be written out.
    #[inline]
    pub fn of<'a>(value: impl Value<'a>) -> Option<Self> {
        match value.outline() {
            Outline::Boolean(truth) => Some(Self::Boolean(truth)),
            Outline::Number(number) => Some(Self::from_number(number)),
            Outline::String(bytes) => Some(Self::string(bytes)),
            Outline::Nil | Outline::Table | Outline::Function => None,
        }
    }
}

impl Table {
    pub fn get(&self, key: &Scalar) -> &Data {
        self.pairs.get(key).unwrap_or(&Data::Nil)
    }

    pub fn set(&mut self, key: Scalar, value: Data) {
        self.pairs.insert(key, value);
        self.digest.take();
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Scalar, &Data)> + Clone {
        self.pairs.iter().filter(|(_, value)| !value.is_nil())
    }

    /// Stands for the contents, in any order. It is worked out once, so that comparing takes constant
    /// time however deep the tables are, and however often they are shared.
    fn digest(&self) -> u128 {
        let digest_of = |pair| {
            let mut hasher = DefaultHasher::new();
            Hash::hash(&pair, &mut hasher);
            let high = hasher.finish();
            hasher.write_u8(0);
            u128::from(high) << 64 | u128::from(hasher.finish())
        };
        *self.digest.get_or_init(|| self.pairs().map(digest_of).fold(0, u128::wrapping_add))
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Eq for Table {}

impl Hash for Table {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest().hash(hasher);
    }
}

impl FromIterator<(Scalar, Data)> for Table {
    fn from_iter<Pairs: IntoIterator<Item = (Scalar, Data)>>(pairs: Pairs) -> Self {
        let mut table = Self::default();
        pairs.into_iter().for_each(|(key, value)| table.set(key, value));
        table
    }
}

impl From<Table> for Data {
    fn from(table: Table) -> Self {
        Self::Table(table.into())
    }
}

impl From<Scalar> for Data {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Data {
    pub const TRUE: Self = Self::Scalar(Scalar::Boolean(true));

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Nil | Self::Scalar(Scalar::Boolean(false)))
    }

    /// `None` for nil.
    pub fn present(&self) -> Option<&Self> {
        (!self.is_nil()).then_some(self)
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// A copy of the table to change, or a new one in place of any other value.
    pub fn to_table(&self) -> Table {
        self.as_table().cloned().unwrap_or_default()
    }

    /// The value at `key`. What is no table has only nils.
    pub fn get(&self, key: &Scalar) -> &Self {
        self.as_table().map_or(&Self::Nil, |table| table.get(key))
    }

    pub fn field(&self, name: &str) -> &Self {
        self.get(&Scalar::string(name))
    }

    pub fn at(&self, path: &[Scalar]) -> &Self {
        path.iter().fold(self, Self::get)
    }

    /// A copy that has `value` at `path`, and tables on the way there.
    pub fn with(&self, path: &[Scalar], value: Self) -> Self {
        let Some((key, rest)) = path.split_first() else { return value };
        let mut table = self.to_table();
        table.set(key.clone(), self.get(key).with(rest, value));
        table.into()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Scalar, &Self)> + Clone {
        self.as_table().into_iter().flat_map(Table::pairs)
    }

    /// What `ipairs` gives.
    pub fn items(&self) -> impl Iterator<Item = &Self> + Clone {
        (1..).map_while(|index| self.get(&Scalar::index(index)).present())
    }

    /// Whether the two are the same once the game has saved them, which keeps 14 digits of a number.
    pub fn is_saved_as(&self, other: &Self) -> bool {
        let saved = |number| {
            let mut digits = Vec::new();
            number::write(number, &mut digits);
            digits
        };
        // Writing the digits is slow, and most numbers are far apart.
        let is_near = |&(one, other): &(f64, f64)| (one - other).abs() <= one.abs() * 1e-12;
        self == other
            || self
                .number()
                .zip(other.number())
                .filter(is_near)
                .is_some_and(|(one, other)| saved(one) == saved(other))
    }
}

impl<'a> Value<'a> for &'a Scalar {
    #[inline]
    fn outline(self) -> Outline<'a> {
        match self {
            Scalar::Boolean(truth) => Outline::Boolean(*truth),
            Scalar::Number(bits) => Outline::Number(f64::from_bits(*bits)),
            Scalar::String(bytes) => Outline::String(bytes),
            Scalar::Opaque(0) => Outline::Function,
            Scalar::Opaque(_) => Outline::Table,
        }
    }
}

impl<'a> Value<'a> for &'a Data {
    #[inline]
    fn outline(self) -> Outline<'a> {
        match self {
            Data::Nil => Outline::Nil,
            Data::Scalar(scalar) => scalar.outline(),
            Data::Table(_) => Outline::Table,
        }
    }
}
