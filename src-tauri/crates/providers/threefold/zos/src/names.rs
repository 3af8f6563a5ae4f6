//! What the Grid accepts as a name, a token or a seed.

use keelyard_model::{Error, Result};

const MAX_WORKLOAD_NAME: usize = 36;
/// Leaves room for the `disk` that the name of its disk ends in.
const MAX_MACHINE_NAME: usize = 32;

/// The Grid forbids `-`, and Kubernetes forbids `_` and capitals.
pub fn check_machine_name(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    if is_plain && (1..=MAX_MACHINE_NAME).contains(&name.len()) && name != "ygg" {
        return Ok(());
    }
    Err(Error::invalid(
        format!("A machine on the Grid cannot be called {name:?}."),
        format!("Use 1 to {MAX_MACHINE_NAME} lower-case letters and digits, other than \"ygg\"."),
    ))
}

pub fn check_network_name(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    if is_plain
        && (1..=MAX_WORKLOAD_NAME).contains(&name.len())
        && !["ygg", "pub", "mycelium"].contains(&name)
    {
        return Ok(());
    }
    Err(Error::invalid(
        format!("A network on the Grid cannot be called {name:?}."),
        format!(
            "Use 1 to {MAX_WORKLOAD_NAME} letters, digits and underscores, other than \"ygg\", \"pub\" and \
             \"mycelium\"."
        ),
    ))
}

/// The rule of ThreeFold's own tools.
pub fn check_token(token: &str) -> Result<()> {
    if (6..=15).contains(&token.len()) && token.bytes().all(|c| c.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Error::invalid("The cluster token cannot be used.", "Use 6 to 15 letters and digits."))
}

pub fn check_mycelium_seed(seed: &str) -> Result<()> {
    if seed.len() == 12 && seed.bytes().all(|c| c.is_ascii_hexdigit()) {
        return Ok(());
    }
    Err(Error::invalid(
        "The Mycelium seed is not 6 bytes in hex.",
        "Give 12 hex digits, such as 0a0b0c0d0e0f.",
    ))
}
