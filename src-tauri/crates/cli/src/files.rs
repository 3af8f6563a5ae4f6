//! `keelyard file`.

use std::path::PathBuf;

use serde_json::json;

use crate::arguments::Format;
use crate::output::{note, table, verbatim};
use crate::{Cli, Outcome, input};

impl Cli {
    pub async fn files(&self, name: &str) -> Outcome {
        let files = self.app.files(&self.unlocked_cluster(name).await?.id).await?;
        let rows =
            files.iter().map(|file| vec![file.id.clone(), file.title.clone(), file.description.clone()]);
        self.out.show(&files, || {
            if files.is_empty() {
                note("It has none.");
            }
            table(&["FILE", "TITLE", "DESCRIPTION"], rows)
        })
    }

    pub async fn file(&self, name: &str, file: &str, path: Option<PathBuf>, force: bool) -> Outcome {
        path.iter().try_for_each(|path| input::check_free(path, force))?;
        let id = self.unlocked_cluster(name).await?.id;
        if let Some(path) = path {
            let shown = path.display().to_string();
            self.app.export_file(&id, file, path).await?;
            return self.out.say(&json!({"path": shown}), format!("Wrote {shown}"));
        }
        let content = self.app.file_content(&id, file).await?;
        match self.out.0 {
            Format::Text => verbatim(content.expose()),
            Format::Json => self.out.show(&json!({"id": file, "content": content.expose()}), Vec::new),
        }
    }
}
