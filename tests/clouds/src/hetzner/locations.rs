//! The places where things can be made.

use serde_json::{Value, json};

use super::error::Result;
use super::input::Input;

#[derive(Debug, PartialEq)]
pub(super) struct Location {
    pub id: u64,
    pub name: &'static str,
    pub zone: &'static str,
    /// Prices here, against those in the cheapest location.
    pub price_percent: u64,
    city: &'static str,
    country: &'static str,
    position: (f64, f64),
}

pub(super) static LOCATIONS: [Location; 6] = [
    Location::new(1, "fsn1", "eu-central", 100, "Falkenstein", "DE", (50.48, 12.37)),
    Location::new(2, "nbg1", "eu-central", 100, "Nuremberg", "DE", (49.45, 11.08)),
    Location::new(3, "hel1", "eu-central", 100, "Helsinki", "FI", (60.17, 24.94)),
    Location::new(4, "ash", "us-east", 120, "Ashburn, VA", "US", (39.05, -77.49)),
    Location::new(5, "hil", "us-west", 120, "Hillsboro, OR", "US", (45.54, -122.95)),
    Location::new(6, "sin", "ap-southeast", 150, "Singapore", "SG", (1.28, 103.83)),
];

impl Location {
    const fn new(
        id: u64,
        name: &'static str,
        zone: &'static str,
        price_percent: u64,
        city: &'static str,
        country: &'static str,
        position: (f64, f64),
    ) -> Self {
        Self { id, name, zone, price_percent, city, country, position }
    }

    pub fn read(field: &Input) -> Result<&'static Self> {
        let wanted = field.id_or_name()?;
        let found =
            LOCATIONS.iter().find(|location| location.name == wanted || location.id.to_string() == wanted);
        found.ok_or_else(|| field.invalid("location not found"))
    }

    /// The first location of a network zone.
    pub fn read_zone(field: &Input) -> Result<&'static Self> {
        let zone = field.text()?;
        LOCATIONS.iter().find(|location| location.zone == zone).ok_or_else(|| field.invalid("zone not found"))
    }

    pub fn render(&self) -> Value {
        json!({
            "id": self.id,
            "name": self.name,
            "description": format!("{} 1", self.city),
            "country": self.country,
            "city": self.city,
            "latitude": self.position.0,
            "longitude": self.position.1,
            "network_zone": self.zone,
        })
    }
}
