//! What Hetzner offers now, and at what price.

use std::sync::Arc;

use keelyard_model::{Decimal, Error, Result, Timestamp, text};
use serde::Deserialize;

use super::api::{Api, read};
use super::prices::PriceList;

pub struct Catalogue {
    pub locations: Vec<Location>,
    pub server_types: Vec<ServerType>,
    pub balancer_types: Vec<Priced>,
    pub images: Vec<Image>,
    /// Without it, work goes on and prices are shown as not available.
    pub prices: Option<PriceList>,
}

#[derive(Deserialize)]
pub struct Location {
    pub name: String,
    pub city: String,
    pub country: String,
    pub network_zone: String,
}

/// A type of server, balancer or address.
#[derive(Clone, Deserialize)]
pub struct Priced {
    #[serde(alias = "type")]
    pub name: String,
    #[serde(default)]
    prices: Vec<LocalPrice>,
    deprecation: Option<Deprecation>,
}

#[derive(Clone, Deserialize)]
struct LocalPrice {
    location: String,
    price_monthly: Amount,
}

#[derive(Clone, Deserialize)]
pub struct Amount {
    pub gross: Decimal,
}

#[derive(Clone, Deserialize)]
struct Deprecation {
    unavailable_after: Timestamp,
}

#[derive(Deserialize)]
pub struct ServerType {
    #[serde(flatten)]
    pub priced: Priced,
    pub cores: f64,
    pub memory: f64,
    pub disk: f64,
    pub cpu_type: String,
    pub architecture: String,
    locations: Vec<Stock>,
}

#[derive(Deserialize)]
struct Stock {
    name: String,
    available: Option<bool>,
    deprecation: Option<Deprecation>,
}

#[derive(Deserialize)]
pub struct Image {
    pub name: Option<String>,
    pub description: String,
    architecture: String,
    os_flavor: String,
    os_version: Option<String>,
    deprecation: Option<Deprecation>,
}

impl Api {
    pub async fn catalogue(&self) -> Result<Arc<Catalogue>> {
        self.project.catalogue.get(self.read_catalogue()).await
    }

    async fn read_catalogue(&self) -> Result<Catalogue> {
        let prices = async { read(&self.get("give its prices", "/pricing").await.ok()?["pricing"]).ok() };
        let system_images =
            [("type", "system"), ("status", "available"), ("include_deprecated", "true"), ("sort", "id:asc")];
        let (locations, server_types, balancer_types, images, prices) = tokio::try_join!(
            self.pages("locations", &[("sort", "id:asc")]),
            self.pages("server_types", &[]),
            self.pages("load_balancer_types", &[]),
            self.pages("images", &system_images),
            async { Ok(prices.await) },
        )?;
        Ok(Catalogue { locations, server_types, balancer_types, images, prices })
    }

    /// After Hetzner has said that something is out of stock.
    pub async fn forget_catalogue(&self) {
        self.project.catalogue.forget().await;
    }
}

impl Priced {
    pub fn monthly(&self, location: &str) -> Option<Decimal> {
        self.prices.iter().find(|price| price.location == location).map(|price| price.price_monthly.gross)
    }
}

impl ServerType {
    fn stock(&self, location: &str) -> Option<&Stock> {
        self.locations.iter().find(|stock| stock.name == location)
    }

    pub fn is_listed_in(&self, location: &str) -> bool {
        self.stock(location).is_some()
    }

    pub fn is_deprecated_in(&self, location: &str) -> bool {
        self.stock(location).is_some_and(|stock| stock.deprecation.is_some())
    }

    /// Why it cannot be ordered there.
    pub fn hindrance(&self, location: &str) -> Option<&'static str> {
        match self.stock(location) {
            None => Some("Not offered"),
            Some(Stock { deprecation: Some(end), .. }) if end.unavailable_after < Timestamp::now() => {
                Some("No longer offered")
            }
            Some(Stock { available: Some(false), .. }) => Some("Out of stock"),
            Some(_) => None,
        }
    }
}

impl Catalogue {
    pub fn location(&self, name: &str) -> Result<&Location> {
        self.locations.iter().find(|location| location.name == name).ok_or_else(|| {
            let names: Vec<_> =
                self.locations.iter().map(|location| text::one_line(&location.name)).collect();
            let message = match name {
                "" => "The spec has no location.".into(),
                _ => format!("Hetzner has no location \"{}\".", text::one_line(name)),
            };
            Error::invalid(message, format!("Use one of: {}.", names.join(", "))).at("location")
        })
    }

    pub fn server_type(&self, name: &str) -> Option<&ServerType> {
        self.server_types.iter().find(|found| found.priced.name == name)
    }

    /// Those that can be ordered there and are not on their way out, cheapest first.
    pub fn on_offer(&self, location: &str) -> Vec<&ServerType> {
        let is_offered =
            |found: &&ServerType| found.hindrance(location).is_none() && !found.is_deprecated_in(location);
        let mut types: Vec<_> = self.server_types.iter().filter(is_offered).collect();
        types.sort_by_key(|found| found.priced.monthly(location).unwrap_or(Decimal::MAX));
        types
    }

    /// The cheapest: it has one service and at most ten targets.
    pub fn balancer_type(&self, location: &str) -> Option<&Priced> {
        let offered = self.balancer_types.iter().filter(|found| found.deprecation.is_none());
        offered.filter(|found| found.monthly(location).is_some()).min_by_key(|found| found.monthly(location))
    }

    pub fn has_image(&self, name: &str, architecture: &str) -> bool {
        self.images
            .iter()
            .any(|image| image.name.as_deref() == Some(name) && image.architecture == architecture)
    }

    pub fn current_images(&self) -> impl Iterator<Item = &Image> {
        self.images.iter().filter(|image| image.deprecation.is_none())
    }

    /// The newest Ubuntu, or else the newest Debian.
    pub fn default_image(&self, architecture: &str) -> Option<&str> {
        let rank = |image: &&Image| {
            let version = image.os_version.iter().flat_map(|version| version.split('.'));
            (image.os_flavor == "ubuntu", version.map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>())
        };
        let fits = |image: &&Image| {
            image.architecture == architecture && ["ubuntu", "debian"].contains(&&*image.os_flavor)
        };
        self.current_images().filter(fits).max_by_key(rank)?.name.as_deref()
    }
}
