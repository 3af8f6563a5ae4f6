//! What must hold before a contract is made. The chain checks little of it, and bills all the same.
//! A refusal names its field; a failure to ask has none. Nodes are checked by `placement`.

use keelyard_model::{ClusterId, Decimal, Error, ErrorCode, Result};
use keelyard_operations::{Subject, spec_secret_name};
use keelyard_provider_kit::settings::{fault, quoted};
use keelyard_tfchain::MINIMUM_TFT;
use keelyard_zos::{Kyc, check_flist, check_machine_name, check_network_name, check_token, kyc_status};

use crate::contracts::{self, Held};
use crate::grid::Grid;
use crate::ledger::Shape;
use crate::prices::tft;
use crate::settings::{self, Settings};

const HOURS_A_MONTH: u32 = 720;

/// `new` is the machines that have no contract yet, so a change that only removes is never refused.
pub async fn before_contracts(
    grid: &Grid,
    subject: &Subject,
    new: &[(&str, Shape)],
    new_network: Option<&str>,
) -> Result<()> {
    if new.is_empty() {
        return Ok(());
    }
    let settings = Settings::read(&subject.spec)?;
    if let Some(token) = subject.vault.secret(&spec_secret_name(settings::TOKEN)).await? {
        check_token(token.expose()).map_err(|error| error.at("settings.token"))?;
    }
    let (names, shapes): (Vec<_>, Vec<_>) = new.iter().copied().unzip();
    kyc(grid).await?;
    balance(grid, &shapes).await?;
    flist(grid, &settings).await?;
    let held = contracts::list(grid).await?;
    existing_network(&settings, &held)?;
    unique_names(&subject.id, &names, new_network, &held).map_err(|error| error.at("name"))
}

/// Where the user does what Keelyard does not: making a twin, KYC and topping up.
pub fn dashboard(network: keelyard_tfchain::Network) -> String {
    network.dashboard().unwrap_or_else(|| "your network's dashboard".into())
}

pub async fn kyc(grid: &Grid) -> Result<()> {
    match kyc_status(&*grid.transport, &grid.account.endpoints.kyc, grid.twin.id).await? {
        Kyc::Verified => Ok(()),
        Kyc::NotVerified(state) => {
            let (twin, state) = (grid.twin.id, quoted(&state));
            let message = format!(
                "Twin {twin} has not passed KYC (its state is {state}), so nodes refuse its machines."
            );
            let action = format!("Verify it at {}, then try again.", dashboard(grid.account.network));
            Err(Error::conflict(message, action).at("account"))
        }
    }
}

/// The clients' minimum, or the first bill of the new machines if that is more.
pub async fn balance(grid: &Grid, new: &[Shape]) -> Result<()> {
    let block = &grid.block;
    let (balance, prices) = tokio::try_join!(block.balance(grid.twin.account), block.prices())?;
    let monthly: Decimal = new.iter().map(|shape| prices.monthly_usd(&shape.resources())).sum();
    let first_bill = prices.in_tft(monthly / Decimal::from(HOURS_A_MONTH)).unwrap_or_default();
    covers(grid, balance.usable(), first_bill)
}

pub fn covers(grid: &Grid, usable: Decimal, bill: Decimal) -> Result<()> {
    let needed = bill.max(MINIMUM_TFT);
    if usable >= needed {
        return Ok(());
    }
    let message = format!("The balance is {}, and new machines need at least {}.", tft(usable), tft(needed));
    let action = format!("Send TFT to {}, then try again.", grid.twin.account);
    Err(Error::new(ErrorCode::Quota, message, action).at("account"))
}

pub async fn flist(grid: &Grid, settings: &Settings) -> Result<()> {
    let url = settings.flist_at(&grid.account.endpoints.hub);
    let blame = |key: &'static str| {
        move |error: Error| if error.is_transient() { error } else { error.at(format!("settings.{key}")) }
    };
    check_flist(&*grid.transport, &url, None).await.map_err(blame(settings::FLIST))?;
    let Some(checksum) = &settings.flist_checksum else { return Ok(()) };
    check_flist(&*grid.transport, &url, Some(checksum)).await.map_err(blame(settings::FLIST_CHECKSUM))
}

pub fn existing_network(settings: &Settings, held: &[Held]) -> Result<()> {
    match settings.network.as_deref() {
        Some(name) if !held.iter().any(|contract| contract.network() == Some(name)) => Err(fault(
            settings::NETWORK,
            format!("The twin has no network {}.", quoted(name)),
            "Check its name, or remove the setting to get a new network.",
        )),
        _ => Ok(()),
    }
}

/// A node joins a twin's networks of one name, and the Grid's other tools join its clusters of one name.
fn unique_names(id: &ClusterId, machines: &[&str], network: Option<&str>, held: &[Held]) -> Result<()> {
    let others = || held.iter().filter(|contract| contract.made_as().as_ref() != Some(id));
    let taken = |what: &str, name: &str, by: &Held| {
        let message = format!("The twin has a {what} named {name} already, in contract {}.", by.contract.id);
        Err(Error::conflict(message, "Give this cluster another name."))
    };
    for (index, name) in machines.iter().enumerate() {
        // It leaves room for the endings of the disk's and the address's names.
        check_machine_name(name)?;
        if machines[..index].contains(name) {
            return Err(Error::invalid(format!("Two machines would be named {name}."), "Rename a pool."));
        }
        if let Some(other) = others().find(|other| other.kubernetes().is_some_and(|it| it.name == *name)) {
            return taken("cluster or master", name, other);
        }
    }
    let Some(name) = network else { return Ok(()) };
    check_network_name(name)?;
    others().find(|other| other.network() == Some(name)).map_or(Ok(()), |other| taken("network", name, other))
}
