//! What the environment decides.

use std::path::PathBuf;

use keelyard_model::{Error, Result, Secret};

pub(crate) const HOME_VARIABLE: &str = "KEELYARD_HOME";
pub const PASSPHRASE_VARIABLE: &str = "KEELYARD_PASSPHRASE";

#[derive(Clone)]
pub struct Settings {
    pub folder: PathBuf,
    /// Selects and opens a passphrase vault.
    pub passphrase: Option<Secret>,
}

impl Settings {
    /// A variable that is empty counts as not set.
    pub fn from_environment() -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let usual = || dirs::data_local_dir().map(|data| data.join("keelyard"));
        let folder = variable(HOME_VARIABLE).map(PathBuf::from).or_else(usual).ok_or_else(|| {
            Error::invalid(
                "There is no home folder to keep Keelyard's data in.",
                "Set KEELYARD_HOME to a folder.",
            )
        })?;
        let passphrase = variable(PASSPHRASE_VARIABLE).map(|value| {
            let unreadable =
                |_| Error::invalid("KEELYARD_PASSPHRASE is not valid Unicode.", "Set it as UTF-8 text.");
            value.into_string().map(Secret::new).map_err(unreadable)
        });
        Ok(Self { folder, passphrase: passphrase.transpose()? })
    }
}
