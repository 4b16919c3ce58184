//! JSON that charges the validator for each read.
//!
//! The validator has no limits of its own, and collects every error before it returns the first.
//! But it reads a value only through these types. Once the meter has run out, every value reads as
//! null and every list as ended, so the validator stops within one more pass over its schema.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::ControlFlow;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, cmp};
use serde_json::{Map, Number, Value};

use crate::{Budget, json};

/// About how many bytes the errors of one validation may take.
const ERROR_MEMORY: u64 = 32 << 20;

/// What an error takes besides its path and what it copies.
const BYTES_PER_ERROR: u64 = 256;

/// What every value reads as once the meter has run out.
static BLANK: Value = Value::Null;

/// The work that a schema causes and the meter cannot see, which is added to the price of each
/// read.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tariff {
    /// The most subschemas that apply to one value. Some, such as `true`, never read it.
    pub breadth: u64,
    /// The most states that a `pattern` or a `format` is in at one byte of a text.
    pub text_width: u64,
    /// The most states that all `patternProperties` together are in at one byte of a field's name.
    pub name_width: u64,
    /// The most bytes of the schema that one error copies.
    pub error_bytes: u64,
}

pub(super) struct Meter<'a> {
    tariff: Tariff,
    steps: &'a Budget,
    /// The bytes that errors may still take.
    memory: Budget,
}

impl<'a> Meter<'a> {
    /// A meter for `is_valid`, which keeps no errors and so needs no limit on memory.
    pub fn for_a_verdict(tariff: Tariff, steps: &'a Budget) -> Self {
        Self { tariff, steps, memory: Budget::of(u64::MAX) }
    }

    pub fn for_errors(tariff: Tariff, steps: &'a Budget) -> Self {
        Self { tariff, steps, memory: Budget::of(ERROR_MEMORY) }
    }

    pub fn over(&'a self, value: &'a Value) -> Watched<'a, Value> {
        Watched { inner: value, meter: self, path_bytes: 0 }
    }

    pub fn has_run_out(&self) -> bool {
        self.steps.is_spent() || self.memory.is_spent()
    }

    fn charge(&self, steps: u64) -> bool {
        !self.memory.is_spent() && self.steps.spend(steps)
    }
}

/// Whether an error about this value was made after the meter ran out, and so means nothing.
pub(super) fn is_blank(value: &Value) -> bool {
    std::ptr::eq(value, &BLANK)
}

/// About how many bytes a copy of `value` takes in memory.
pub(super) fn footprint(value: &Value) -> u64 {
    let field = |(name, field): (&String, &Value)| 64 + name.len() as u64 + footprint(field);
    32 + match value {
        Value::String(text) => text.len() as u64,
        Value::Array(items) => items.iter().map(footprint).sum(),
        Value::Object(fields) => fields.iter().map(field).sum(),
        _ => 0,
    }
}

/// The representation that validators are built for.
pub(super) struct Metered;

impl Json for Metered {
    type Node<'a> = Watched<'a, Value>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.into()
    }

    /// No meter is available here, so field names are metered in `try_for_each_name_node` instead.
    fn with_string_node<T>((): &mut (), text: &str, look: impl FnOnce(Self::Node<'_>) -> T) -> T {
        let steps = Budget::default();
        look(Meter::for_a_verdict(Tariff::default(), &steps).over(&text.into()))
    }
}

/// A value, a list or an object, with its meter.
pub(super) struct Watched<'a, T: ?Sized> {
    inner: &'a T,
    meter: &'a Meter<'a>,
    /// The length of the value's JSON Pointer, which each error about the value copies.
    path_bytes: u64,
}

impl<T: ?Sized> Clone for Watched<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Watched<'_, T> {}

impl<'a, T: ?Sized> Watched<'a, T> {
    fn seen_as<U: ?Sized>(&self, inner: &'a U) -> Watched<'a, U> {
        Watched { inner, meter: self.meter, path_bytes: self.path_bytes }
    }

    /// An item or a field, whose index or name is `step_bytes` long.
    fn child(&self, inner: &'a Value, step_bytes: u64) -> Option<Watched<'a, Value>> {
        let child = Watched { inner, meter: self.meter, path_bytes: self.path_bytes + step_bytes };
        self.meter.charge(1 + self.meter.tariff.breadth / 16).then_some(child)
    }
}

impl<'a> Watched<'a, Value> {
    fn look(&self, steps: u64) -> &'a Value {
        if self.meter.charge(steps) { self.inner } else { &BLANK }
    }

    fn text_bytes(&self) -> u64 {
        self.inner.as_str().map_or(0, str::len) as u64
    }
}

impl<'a> Node<'a, Metered> for Watched<'a, Value> {
    type Object = Watched<'a, Map<String, Value>>;
    type Array = Watched<'a, [Value]>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        self.look(1).as_object().map(|fields| self.seen_as(fields))
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.look(1).as_array().map(|items| self.seen_as(items.as_slice()))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let matching = self.text_bytes() * (1 + self.meter.tariff.text_width) / 8;
        self.look(1 + matching).as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<&'a Number> {
        self.look(1).as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.look(1).as_bool()
    }

    fn is_null(&self) -> bool {
        self.look(1).is_null()
    }

    fn json_type(&self) -> JsonType {
        self.look(1).into()
    }

    fn string_length(&self) -> Option<u64> {
        self.look(1 + self.text_bytes() / 64).as_str().map(|text| text.chars().count() as u64)
    }

    fn equals_value(&self, expected: &Value) -> bool {
        !self.meter.has_run_out() && cmp::equal(self.look(1 + footprint(expected) / 64), expected)
    }

    /// The validator calls this once for each error that it makes.
    fn to_value(&self) -> Cow<'a, Value> {
        if self.meter.has_run_out() {
            return Cow::Borrowed(&BLANK);
        }
        let copied = self.path_bytes + self.meter.tariff.error_bytes + footprint(self.inner);
        self.meter.memory.spend(BYTES_PER_ERROR + copied);
        self.meter.steps.spend((BYTES_PER_ERROR + copied) / 32);
        Cow::Borrowed(self.inner)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref(self.inner).addr()))
    }
}

impl<'a> Object<'a, Metered> for Watched<'a, Map<String, Value>> {
    type Node = Watched<'a, Value>;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, Self::Node)> + 'a>;

    fn len(&self) -> usize {
        self.inner.len()
    }

    fn get(&self, name: &String) -> Option<Self::Node> {
        self.meter.charge(1 + name.len() as u64 / 64).then_some(())?;
        self.child(self.inner.get(name)?, name.len() as u64)
    }

    fn members(&self) -> Self::MembersIter {
        let object = *self;
        Box::new(object.inner.iter().map_while(move |(name, field)| {
            let name_bytes = name.len() as u64;
            object.meter.charge((1 + name_bytes) * (1 + object.meter.tariff.name_width) / 8);
            // An error about unknown fields keeps a copy of each name.
            object.meter.memory.spend(32 + name_bytes);
            Some((name.as_str(), object.child(field, name_bytes)?))
        }))
    }

    fn try_for_each_name_node<B>(
        &self,
        (): &mut (),
        mut look: impl FnMut(Watched<'_, Value>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.members().try_for_each(|(name, field)| look(field.seen_as(&Value::from(name))))
    }
}

impl<'a> Array<'a, Metered> for Watched<'a, [Value]> {
    type Node = Watched<'a, Value>;
    type ElementsIter = Box<dyn Iterator<Item = Self::Node> + 'a>;

    fn len(&self) -> usize {
        self.inner.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        let list = *self;
        Box::new(list.inner.iter().map_while(move |item| list.child(item, 8)))
    }

    /// The validator's own hash is the same for all lists that differ only in their nesting, so
    /// it would compare each such item with every other.
    fn is_unique(&self) -> bool {
        let mut seen = HashSet::new();
        let mut paid_for = self
            .inner
            .iter()
            .take_while(|item| !self.meter.has_run_out() && self.meter.charge(footprint(item) / 8));
        paid_for.all(|item| seen.insert(json::canonical(item)))
    }
}
