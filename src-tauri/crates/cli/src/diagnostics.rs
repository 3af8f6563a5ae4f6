//! `keelyard diagnostics`: a report to attach to a bug.

use keelyard_app::{App, Settings};
use serde_json::json;

use crate::Outcome;
use crate::output::Output;

/// A data folder that cannot be opened is no failure here: the report says so.
pub async fn print(out: Output) -> Outcome {
    let settings = Settings::from_environment();
    let app = match &settings {
        Ok(settings) => App::open(settings.clone()).await,
        Err(error) => Err(error.clone()),
    };
    let opened = app.as_ref().map_err(Clone::clone);
    let report = keelyard_app::diagnostics(settings.as_ref().ok(), opened, Vec::new()).await;
    if let Ok(app) = app {
        app.close().await;
    }
    let report = report?;
    out.show(&json!({ "report": report }), || report.lines().map(str::to_owned).collect())
}
