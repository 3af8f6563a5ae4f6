//! Any kind of resource in kubectl's columns, read once.

use std::sync::Arc;

use keelyard_access::Connection;
use keelyard_model::{Error, Result, RowOrder, Table, text};

use crate::tables::columns::Columns;
use crate::tables::layout::Layout;
use crate::tables::row::{Packer, Row};
use crate::tables::{Selector, clock, list};
use crate::{discovery, read};

const SORTED_PART: usize = 5_000;

/// Where to look. Kinds that have no namespace ignore it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The context's namespace.
    Default,
    All,
    Namespace(String),
}

#[derive(Clone, Debug)]
pub struct Listing {
    /// What `kubectl get` takes: a plural, singular, short name or Kind, with or without its group.
    pub kind: String,
    pub scope: Scope,
    /// A label selector.
    pub labels: String,
    pub wide: bool,
    pub sort: Option<RowOrder>,
}

/// All rows, in the default columns.
pub async fn table(connection: &Connection, kind: &str, scope: Scope) -> Result<Table> {
    let listing = Listing { kind: kind.into(), scope, labels: String::new(), wide: false, sort: None };
    whole_table(connection, &listing).await
}

pub async fn whole_table(connection: &Connection, listing: &Listing) -> Result<Table> {
    let mut whole = Table::default();
    let add = |part: Table| {
        whole.columns = part.columns;
        whole.rows.extend(part.rows);
        Ok(())
    };
    read_parts(connection, listing, true, add).await.map(|()| whole)
}

/// Hands on the rows as they arrive or, if they are to be sorted, at the end. An error of `take` ends it.
pub async fn table_in_parts(
    connection: &Connection,
    listing: &Listing,
    take: impl FnMut(Table) -> Result<()> + Send,
) -> Result<()> {
    read_parts(connection, listing, listing.sort.is_some(), take).await
}

/// Only a list whose rows are handed on `at_the_end` can be begun anew when its pages expire.
async fn read_parts(
    connection: &Connection,
    listing: &Listing,
    at_the_end: bool,
    mut take: impl FnMut(Table) -> Result<()> + Send,
) -> Result<()> {
    Selector::parse(&listing.labels)?;
    let resource = discovery::resolve(connection, &listing.kind).await?;
    let namespace = match &listing.scope {
        Scope::Default => Some(connection.namespace()),
        Scope::Namespace(name) => Some(name.as_str()),
        Scope::All => None,
    };
    let with_namespace = resource.namespaced && namespace.is_none();
    // Metadata is most of the answer. It holds the namespace, and the exact age.
    let include = if with_namespace || listing.sort.is_some() { "Metadata" } else { "None" };
    let mut path = format!("{}?includeObject={include}", list::path(&resource, namespace)?);
    if !listing.labels.trim().is_empty() {
        path += &format!("&labelSelector={}", read::escape(listing.labels.trim()));
    }

    let layout = |columns: &Columns| Layout::new(&[("", Some(columns))], with_namespace, listing.wide);
    let part = |layout: &Layout, rows: &[Row]| {
        let now = clock::now();
        Table { columns: layout.titles(), rows: rows.iter().map(|row| layout.cells(0, row, now)).collect() }
    };
    let mut may_restart = at_the_end;
    let (columns, mut held, parts) = loop {
        let (mut held, mut parts) = (Vec::new(), Vec::new());
        let mut sink = |columns: &Arc<Columns>, rows: Vec<Row>| match &listing.sort {
            Some(order) => sort_column(&layout(columns), order).map(|_| held.extend(rows)),
            None if at_the_end => {
                parts.push(part(&layout(columns), &rows));
                Ok(())
            }
            None => take(part(&layout(columns), &rows)),
        };
        let listed = list::list(connection, &path, &mut Packer::default(), &mut sink).await;
        match listed {
            Err(error) if read::has_expired(&error) && may_restart => may_restart = false,
            listed => break (listed?.0, held, parts),
        }
    };
    let Some(order) = &listing.sort else { return parts.into_iter().try_for_each(take) };

    let (layout, now) = (layout(&columns), clock::now());
    let column = sort_column(&layout, order)?;
    if order.descending {
        held.sort_by_cached_key(|row| std::cmp::Reverse(layout.key(column, 0, row, now)));
    } else {
        held.sort_by_cached_key(|row| layout.key(column, 0, row, now));
    }
    held.chunks(SORTED_PART).try_for_each(|rows| take(part(&layout, rows)))
}

fn sort_column(layout: &Layout, order: &RowOrder) -> Result<usize> {
    layout.position(&order.column).ok_or_else(|| {
        Error::invalid(
            format!("There is no column \"{}\" to sort by.", text::one_line(&order.column)),
            format!("Choose one of {}.", layout.titles().join(", ")),
        )
    })
}
