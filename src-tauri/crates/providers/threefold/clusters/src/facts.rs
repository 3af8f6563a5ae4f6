//! What the Grid says about an account.

use keelyard_model::{AccountFact, Error, Result, Secret, text};
use keelyard_operations::AccountFields;
use keelyard_tfchain::{Account, KeyType, account};

use crate::grid::Grid;
use crate::prices::tft;
use crate::{ThreeFold, checks};

/// A twin that is unverified or has no money passes, since its contracts can still be seen and cancelled.
pub async fn check_account(provider: &ThreeFold, fields: &AccountFields) -> Result<()> {
    let account = Account::of(Some(fields))?;
    let block = provider.chains.at(&account.endpoints.chain).finalized().await?;
    let address = account.identity.account_id();
    if block.twin_of(address).await?.is_some() {
        return Ok(());
    }
    let other = match account.identity.key_type() {
        KeyType::Sr25519 => KeyType::Ed25519.name(),
        KeyType::Ed25519 => KeyType::Sr25519.name(),
    };
    let mut with_other = fields.clone();
    with_other.insert(account::KEY_TYPE.into(), Secret::new(other));
    let absence = format!("The account {address} has no twin on the {} network", account.network.name());
    Err(match block.twin_of(Account::of(Some(&with_other))?.identity.account_id()).await? {
        Some(twin) => Error::invalid(
            format!("{absence}, but the same secret as an {other} key has twin {}.", twin.id),
            format!("Choose the key type {other}."),
        )
        .at(account::KEY_TYPE),
        None => Error::invalid(
            format!("{absence}, and neither has the same secret as an {other} key."),
            format!("Check the network, or make a twin at {}.", checks::dashboard(account.network)),
        )
        .at(account::MNEMONIC),
    })
}

pub async fn facts(grid: &Grid) -> Result<Vec<AccountFact>> {
    let Grid { account, twin, .. } = grid;
    let (balance, kyc) = tokio::join!(grid.block.balance(twin.account), checks::kyc(grid));
    let balance = balance?.usable();
    let kyc_state = match &kyc {
        Ok(()) => "Verified",
        Err(error) if error.field.is_some() => "Not verified",
        Err(_) => "Unknown",
    };
    let relay = account.endpoints.relay_host();
    let asks = "Keelyard asks before it changes that, at the next deployment. The change costs a small fee.";
    let relay_problem = (!twin.names_relay(&relay))
        .then(|| format!("The twin does not name {relay}, so nodes cannot answer Keelyard. {asks}"));
    let is_our_key = twin.pk.as_deref() == Some(&account.identity.e2e_public()[..]);
    let key = match &twin.pk {
        _ if is_our_key => "Matches this account",
        Some(_) => "Another key",
        None => "None",
    };
    let key_problem =
        (!is_our_key).then(|| format!("Messages to and from nodes cannot be encrypted. {asks}"));
    let fact = |title: &str, text: &str, problem| AccountFact {
        title: title.into(),
        text: text::one_line(text),
        problem,
    };
    let problem = |checked: Result<()>| checked.err().map(|error| error.to_string());
    Ok(vec![
        fact("Network", account.network.name(), None),
        fact("Address", &format!("{} ({})", twin.account, account.identity.key_type().name()), None),
        fact("Twin", &twin.id.to_string(), None),
        fact("Balance", &tft(balance), problem(checks::covers(grid, balance, Default::default()))),
        fact("KYC", kyc_state, problem(kyc)),
        fact("Relay", twin.relay.as_deref().unwrap_or("None"), relay_problem),
        fact("Encryption key", key, key_problem),
    ])
}
