//! Picks what Keelyard needs from a decoded value by name, and passes over the rest.

use keelyard_model::Result;
use subxt::ext::scale_value::{At, Composite, Primitive, Value, ValueDef};

use crate::client::unreadable;

#[derive(Clone, Copy)]
pub(crate) struct Decoded<'a>(pub &'a Value);

impl<'a> Decoded<'a> {
    /// Looks through wrappers with one unnamed field.
    pub fn field(self, name: &str) -> Result<Self> {
        match (self.0.at(name), self.parts()) {
            (Some(value), _) => Ok(Self(value)),
            (None, Some(Composite::Unnamed(parts))) if parts.len() == 1 => Self(&parts[0]).field(name),
            _ => Err(unreadable(format_args!("a record has no {name}"))),
        }
    }

    /// Empty if it is no enum.
    pub fn variant(self) -> &'a str {
        match &self.0.value {
            ValueDef::Variant(variant) => &variant.name,
            _ => "",
        }
    }

    /// A variant's first field.
    pub fn inner(self) -> Option<Self> {
        self.parts()?.values().next().map(Self)
    }

    pub fn optional(self) -> Option<Self> {
        match self.variant() {
            "None" => None,
            "Some" => self.inner(),
            _ => Some(self),
        }
    }

    pub fn number<T: TryFrom<u128>>(self) -> Result<T> {
        let mut numbers = self.numbers()?;
        numbers.pop().filter(|_| numbers.is_empty()).ok_or_else(|| unreadable("a number is missing"))
    }

    /// However deep they are wrapped.
    pub fn numbers<T: TryFrom<u128>>(self) -> Result<Vec<T>> {
        let (mut numbers, mut left) = (Vec::new(), vec![self.0]);
        while let Some(value) = left.pop() {
            match (&value.value, Self(value).parts()) {
                (ValueDef::Primitive(Primitive::U128(number)), _) => {
                    numbers.push(T::try_from(*number).map_err(|_| unreadable("a number is too large"))?);
                }
                (_, Some(parts)) => left.extend(parts.values()),
                _ => return Err(unreadable("a value is no number")),
            }
        }
        numbers.reverse();
        Ok(numbers)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.numbers::<u8>()?).into_owned())
    }

    /// The records of a list, bounded or not.
    pub fn records(self) -> Vec<Self> {
        match self.parts() {
            Some(Composite::Unnamed(parts)) => parts.iter().flat_map(|it| Self(it).records()).collect(),
            _ => vec![self],
        }
    }

    fn parts(self) -> Option<&'a Composite<()>> {
        match &self.0.value {
            ValueDef::Composite(parts) => Some(parts),
            ValueDef::Variant(variant) => Some(&variant.values),
            _ => None,
        }
    }
}
