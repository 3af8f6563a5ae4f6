//! `keelyard object edit`.

use std::path::{Path, PathBuf};

use keelyard_app::Interaction::Terminal;
use keelyard_app::{Edit, MAX_MANIFEST_BYTES};
use keelyard_model::text::decode;
use keelyard_model::{DiffLine, DiffMark, EditPreview, Error, Result};
use serde_json::json;

use super::{Target, title};
use crate::output::note;
use crate::{Cli, Outcome, input};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    target: Target,
    /// The output of `keelyard object yaml`, edited; - for standard input
    #[arg(short, long)]
    file: PathBuf,
    /// The same before it was edited, so that what others have changed since can be merged
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    /// Show the diff, and save nothing
    #[arg(long)]
    dry_run: bool,
    /// Show a Secret's values in the diff
    #[arg(long)]
    reveal: bool,
}

impl Cli {
    pub(super) async fn edit_object(&self, options: Options) -> Outcome {
        let Options { target, file, base, dry_run, reveal } = options;
        let object =
            if dry_run { self.find_object(&target).await? } else { self.object_to_change(&target).await? };
        let text = read(&file).await?;
        let base = match base {
            Some(path) => Some(read(&path).await?),
            None => None,
        };
        let edit = Edit { base: base.as_deref(), text: &text, reveal };
        let (diff, text, merged, warnings) = match self.app.preview_edit(&object, edit, Terminal).await? {
            EditPreview::Ready { diff, text, merged, warnings } => (diff, text, merged, warnings),
            EditPreview::Conflict { fields, .. } => {
                let message = format!("Others have changed the same fields: {}.", fields.join(", "));
                return Err(Error::conflict(message, "Nothing was saved. Edit its current YAML.").into());
            }
        };
        warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
        if merged {
            note("Others have changed other fields meanwhile. Their changes are kept.");
        }
        let saved = !dry_run && !diff.is_empty();
        if saved {
            self.app.save_edit(&object, &text, Terminal).await?;
        }
        let end = match (diff.is_empty(), saved) {
            (true, _) => "The edit changes nothing.".into(),
            (_, true) => format!("Saved {}.", title(&object)),
            _ => "This was a dry run: nothing was saved.".into(),
        };
        let result =
            json!({"object": object, "diff": diff, "merged": merged, "warnings": warnings, "saved": saved});
        self.out.show(&result, || diff.iter().map(line).chain([end]).collect())
    }
}

async fn read(path: &Path) -> Result<String> {
    let bytes = input::read(path, MAX_MANIFEST_BYTES).await?;
    if bytes.len() > MAX_MANIFEST_BYTES {
        let message = format!("{} is larger than {} MiB.", path.display(), MAX_MANIFEST_BYTES >> 20);
        return Err(Error::invalid(message, "Check that it is the right file."));
    }
    let text = decode(&bytes, &path.display().to_string())?;
    // A guess at an old encoding would write the wrong letters into the cluster.
    if !bytes.contains(&0) && std::str::from_utf8(&bytes).is_err() {
        return Err(Error::invalid(
            format!("{} is not UTF-8 text.", path.display()),
            "Save it again as UTF-8.",
        ));
    }
    Ok(text)
}

fn line(DiffLine { mark, text }: &DiffLine) -> String {
    match mark {
        DiffMark::Same => format!("  {text}"),
        DiffMark::Added => format!("+ {text}"),
        DiffMark::Removed => format!("- {text}"),
        DiffMark::Gap => "  …".into(),
    }
}
