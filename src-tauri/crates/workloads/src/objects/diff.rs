//! The lines that an edit changes, with some around them.

use std::time::Duration;

use keelyard_model::{DiffLine, DiffMark};
use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// Past this, the diff is still right but may be longer than need be.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) fn diff(before: &str, after: &str) -> Vec<DiffLine> {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    let gap = || DiffLine { mark: DiffMark::Gap, text: String::new() };
    let (mut lines, mut shown_until) = (Vec::new(), 0);
    for operation in diff.grouped_ops(CONTEXT_LINES).iter().flatten() {
        if operation.old_range().start > shown_until {
            lines.push(gap());
        }
        shown_until = shown_until.max(operation.old_range().end);
        lines.extend(diff.iter_changes(operation).map(|change| DiffLine {
            mark: match change.tag() {
                ChangeTag::Equal => DiffMark::Same,
                ChangeTag::Insert => DiffMark::Added,
                ChangeTag::Delete => DiffMark::Removed,
            },
            text: change.value().trim_end_matches('\n').into(),
        }));
    }
    if !lines.is_empty() && shown_until < diff.old_len() {
        lines.push(gap());
    }
    lines
}
