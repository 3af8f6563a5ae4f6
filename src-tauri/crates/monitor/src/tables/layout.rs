//! The columns on show, merged by title over the clusters, and where each cluster's cells go.

use keelyard_model::text;

use super::columns::{Columns, Meaning};
use super::row::Row;
use super::{clock, order};

#[derive(Default)]
pub struct Layout {
    columns: Vec<Shown>,
    clusters: Vec<String>,
}

struct Shown {
    title: String,
    meaning: Meaning,
    origin: Origin,
}

enum Origin {
    Cluster,
    Namespace,
    /// For each cluster, which of its cells, if it has this column.
    Cell(Vec<Option<usize>>),
}

impl Layout {
    /// Takes each cluster's name and, where they are known, its columns.
    pub fn new(parts: &[(&str, Option<&Columns>)], with_namespace: bool, wide: bool) -> Self {
        let own = |title: &str, origin| Shown { title: title.into(), meaning: Meaning::Name, origin };
        let mut columns = Vec::new();
        columns.extend((parts.len() > 1).then(|| own("CLUSTER", Origin::Cluster)));
        columns.extend(with_namespace.then(|| own("NAMESPACE", Origin::Namespace)));
        let first = columns.len();
        for (part, (_, theirs)) in parts.iter().enumerate() {
            // A column that only this cluster has goes behind its left neighbour.
            let mut next = first;
            let theirs = theirs.iter().flat_map(|theirs| theirs.all.iter().enumerate());
            for (cell, column) in theirs.filter(|(_, column)| wide || !column.is_wide) {
                let is_free =
                    |shown: &Shown| matches!(&shown.origin, Origin::Cell(cells) if cells[part].is_none());
                let known = columns.iter().position(|shown| shown.title == column.title && is_free(shown));
                let place = known.unwrap_or_else(|| {
                    let origin = Origin::Cell(vec![None; parts.len()]);
                    columns
                        .insert(next, Shown { title: column.title.clone(), meaning: column.meaning, origin });
                    next
                });
                if let Origin::Cell(cells) = &mut columns[place].origin {
                    cells[part] = Some(cell);
                }
                next = place + 1;
            }
        }
        if columns.len() == first {
            columns.clear();
        }
        Self { columns, clusters: parts.iter().map(|(name, _)| (*name).to_owned()).collect() }
    }

    pub fn titles(&self) -> Vec<String> {
        self.columns.iter().map(|shown| shown.title.clone()).collect()
    }

    /// In any case, and with a hyphen for a space, as in `last-seen`.
    pub fn position(&self, title: &str) -> Option<usize> {
        let plain = |title: &str| title.to_uppercase().replace(['-', '_'], " ");
        self.columns.iter().position(|shown| plain(&shown.title) == plain(title.trim()))
    }

    pub fn cells(&self, part: usize, row: &Row, now: i64) -> Vec<String> {
        let show = |(shown, cell): (&Shown, &str)| {
            if matches!(shown.origin, Origin::Namespace) {
                return text::one_line(cell);
            }
            let mut out = String::new();
            clock::show(&mut out, cell, now);
            out
        };
        self.columns.iter().zip(self.kept_cells(part, row)).map(show).collect()
    }

    /// Adds the row's cells, a line for each.
    pub fn write(&self, out: &mut String, part: usize, row: &Row, now: i64) {
        for cell in self.kept_cells(part, row) {
            clock::show(out, cell, now);
            out.push('\n');
        }
    }

    pub fn key(&self, column: usize, part: usize, row: &Row, now: i64) -> Box<[u8]> {
        let shown = &self.columns[column];
        order::key(self.cell(shown, part, row, |cell| row.cells().nth(cell)), shown.meaning, now)
    }

    fn kept_cells<'a>(&'a self, part: usize, row: &'a Row) -> impl Iterator<Item = &'a str> {
        let mut cells = Vec::with_capacity(16);
        cells.extend(row.cells());
        self.columns.iter().map(move |shown| self.cell(shown, part, row, |cell| cells.get(cell).copied()))
    }

    fn cell<'a>(
        &'a self,
        shown: &Shown,
        part: usize,
        row: &'a Row,
        nth: impl FnOnce(usize) -> Option<&'a str>,
    ) -> &'a str {
        match &shown.origin {
            Origin::Cluster => &self.clusters[part],
            Origin::Namespace => row.namespace(),
            Origin::Cell(cells) => cells[part].and_then(nth).unwrap_or_default(),
        }
    }
}
