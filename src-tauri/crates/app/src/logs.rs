//! A log file a day in the data folder, kept for a week.

use std::path::{Path, PathBuf};

use keelyard_model::{Error, Result};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub fn log_folder(data_folder: &Path) -> PathBuf {
    data_folder.join("logs")
}

pub(crate) fn start(data_folder: &Path) -> Result<()> {
    let folder = log_folder(data_folder);
    keelyard_store::create_private_folder(&folder)?;
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(7);
    let files =
        files.filename_prefix("keelyard").filename_suffix("log").build(folder).map_err(Error::internal)?;
    // Only our own events: a library's may quote headers or statements.
    let ours = Targets::new().with_target("keelyard", Level::INFO);
    let format =
        tracing_subscriber::fmt::layer().with_ansi(false).log_internal_errors(false).with_writer(files);
    tracing_subscriber::registry().with(ours).with(format).try_init().map_err(Error::internal)
}
