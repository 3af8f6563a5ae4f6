//! Kubernetes resource quantities, such as `250m` and `1.5Gi`.

use std::ops::Add;
use std::str::FromStr;
use std::{fmt, iter};

use serde::de::{self, Deserialize, Deserializer};

use crate::{Error, Result, text};

const NANO_DIGITS: i64 = 9;
const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_MILLI: i128 = 1_000_000;
const MAX_NANOS: i128 = i64::MAX as i128 * NANOS_PER_UNIT;
/// Enough zeros to take any other digit past `MAX_NANOS`.
const MAX_ZEROS: i64 = 28;

/// An exact amount. As in Kubernetes, what is finer than a billionth is rounded away from zero.
/// Parsing and sums saturate at 2^63 - 1 whole units, in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    nanos: i128,
}

impl Quantity {
    /// In whole units, such as bytes, rounded away from zero.
    pub fn whole(self) -> i64 {
        self.in_steps_of(NANOS_PER_UNIT)
    }

    /// In thousandths, such as millicores, rounded away from zero and saturating.
    pub fn milli(self) -> i64 {
        self.in_steps_of(NANOS_PER_MILLI)
    }

    fn in_steps_of(self, step: i128) -> i64 {
        let steps = i64::try_from((self.nanos.abs() + step - 1) / step).unwrap_or(i64::MAX);
        if self.nanos < 0 { -steps } else { steps }
    }

    fn from_nanos(nanos: i128) -> Self {
        Self { nanos: nanos.clamp(-MAX_NANOS, MAX_NANOS) }
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_nanos(self.nanos + other.nanos)
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(input: &str) -> Result<Self> {
        parse(input.trim()).ok_or_else(|| {
            let start: String = input.chars().take(40).collect();
            Error::invalid(
                format!("\"{}\" is not a quantity.", text::one_line(&start)),
                "Write a number with an optional unit, as in 2, 250m, 1.5Gi or 1e6.",
            )
        })
    }
}

fn parse(input: &str) -> Option<Quantity> {
    let (sign, rest) = split_sign(input);
    let (integer, rest) = split_digits(rest);
    let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    if integer.is_empty() && fraction.is_empty() {
        return None;
    }
    let (power_of_two, power_of_ten) = scale(suffix)?;
    let digits = times_power_of_two(integer.bytes().chain(fraction.bytes()), power_of_two);
    let shift = power_of_ten.saturating_add(NANO_DIGITS).saturating_sub(i64::try_from(fraction.len()).ok()?);
    Some(Quantity::from_nanos(i128::from(sign) * times_power_of_ten(&digits, shift)))
}

fn split_sign(input: &str) -> (i64, &str) {
    match input.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, input.strip_prefix('+').unwrap_or(input)),
    }
}

fn split_digits(input: &str) -> (&str, &str) {
    input.split_at(input.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of two and of ten that a suffix multiplies by.
fn scale(suffix: &str) -> Option<(u32, i64)> {
    Some(match suffix {
        "n" => (0, -9),
        "u" => (0, -6),
        "m" => (0, -3),
        "" => (0, 0),
        "k" => (0, 3),
        "M" => (0, 6),
        "G" => (0, 9),
        "T" => (0, 12),
        "P" => (0, 15),
        "E" => (0, 18),
        "Ki" => (10, 0),
        "Mi" => (20, 0),
        "Gi" => (30, 0),
        "Ti" => (40, 0),
        "Pi" => (50, 0),
        "Ei" => (60, 0),
        _ => {
            let (sign, rest) = split_sign(suffix.strip_prefix(['e', 'E'])?);
            let (digits, rest) = split_digits(rest);
            if digits.is_empty() || !rest.is_empty() {
                return None;
            }
            (0, sign * digits.parse().unwrap_or(i64::MAX))
        }
    })
}

/// Long multiplication, since the last of any number of digits can decide the rounding.
/// Takes ASCII digits as written, and gives their values with the least significant first.
fn times_power_of_two(written: impl DoubleEndedIterator<Item = u8>, power: u32) -> Vec<u8> {
    let mut written = written.rev().peekable();
    let mut digits = Vec::with_capacity(32);
    let mut carry = 0_u64;
    while written.peek().is_some() || carry > 0 {
        carry += written.next().map_or(0, |digit| u64::from(digit - b'0') << power);
        digits.push((carry % 10) as u8);
        carry /= 10;
    }
    digits
}

/// Rounds up, and stops growing at `MAX_NANOS`.
fn times_power_of_ten(digits: &[u8], power: i64) -> i128 {
    let cut = usize::try_from(power.min(0).unsigned_abs()).unwrap_or(usize::MAX);
    let (dropped, kept) = digits.split_at(cut.min(digits.len()));
    let zeros = iter::repeat_n(&0, power.clamp(0, MAX_ZEROS) as usize);
    let append = |number: i128, digit: &u8| (number * 10 + i128::from(*digit)).min(MAX_NANOS);
    kept.iter().rev().chain(zeros).fold(0, append) + i128::from(dropped.iter().any(|digit| *digit != 0))
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StringOrNumber)
    }
}

struct StringOrNumber;

impl de::Visitor<'_> for StringOrNumber {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity, such as 250m or 1.5Gi")
    }

    fn visit_str<E: de::Error>(self, input: &str) -> Result<Quantity, E> {
        input.parse().map_err(|error: Error| E::custom(error.message.trim_end_matches('.')))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    /// The shortest text for a float is the text that it was read from, up to 15 digits.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }
}
