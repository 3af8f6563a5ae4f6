//! Any kind of resource in kubectl's default columns, which the API server renders.

use keelyard_access::Connection;
use keelyard_model::{Error, Result, Table, Timestamp, text};
use serde::Deserialize;
use serde_json::Value;

use crate::object::nullable;
use crate::read::{self, Page, Position};
use crate::{cells, discovery, namespace};

const AS_TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,\
                        application/json;as=Table;v=v1beta1;g=meta.k8s.io,application/json";

/// Where to look. Kinds that have no namespace ignore it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The context's namespace.
    Default,
    All,
    Namespace(String),
}

/// `kind` is what `kubectl get` takes: a plural, singular, short name or Kind, with or without its group.
pub async fn table(connection: &Connection, kind: &str, scope: Scope) -> Result<Table> {
    let resource = discovery::resolve(connection, kind).await?;
    if !resource.listable {
        return Err(Error::invalid(
            format!("The cluster does not list {}.", text::one_line(&resource.plural)),
            "Choose a kind that `kubectl api-resources --verbs=list` shows.",
        ));
    }
    let parent = match &scope {
        Scope::Default if resource.namespaced => format!("/{}", namespace::segment(connection.namespace())?),
        Scope::Namespace(name) if resource.namespaced => format!("/{}", namespace::segment(name.trim())?),
        _ => String::new(),
    };
    let with_namespace = resource.namespaced && scope == Scope::All;
    let include = if with_namespace { "Metadata" } else { "None" };
    let path =
        format!("{}{parent}/{}?includeObject={include}", resource.base_path, read::escape(&resource.plural));
    let add = |builder: &mut Builder, page| builder.add(page, with_namespace);
    Ok(read::fold_pages(connection, &path, AS_TABLE, add).await?.0.table)
}

/// A page of a table or, from an API that renders none, of plain `items`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TablePage {
    #[serde(default)]
    metadata: Position,
    #[serde(default, deserialize_with = "nullable")]
    column_definitions: Vec<Column>,
    #[serde(default, deserialize_with = "nullable")]
    rows: Vec<Row>,
    items: Option<Vec<Object>>,
}

impl Page for TablePage {
    fn position(&self) -> &Position {
        &self.metadata
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Column {
    name: String,
    priority: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    #[serde(deserialize_with = "nullable")]
    cells: Vec<Value>,
    #[serde(deserialize_with = "nullable")]
    object: Object,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    creation_timestamp: Option<Timestamp>,
}

#[derive(Default)]
struct Builder {
    table: Table,
    /// Which of the server's columns are shown.
    shown: Vec<usize>,
}

impl Builder {
    fn add(&mut self, mut page: TablePage, with_namespace: bool) {
        if let Some(items) = page.items {
            page.column_definitions =
                ["Name", "Age"].map(|name| Column { name: name.into(), priority: 0 }).into();
            page.rows = items.into_iter().map(name_and_age).collect();
        }
        if self.shown.is_empty() {
            let defaults =
                page.column_definitions.iter().enumerate().filter(|(_, column)| column.priority == 0);
            let headers =
                defaults.map(|(index, column)| (index, text::one_line(&column.name.to_uppercase())));
            (self.shown, self.table.columns) = headers.unzip();
            if with_namespace {
                self.table.columns.insert(0, "NAMESPACE".into());
            }
        }
        for row in page.rows {
            let namespace = with_namespace.then(|| text::one_line(&row.object.metadata.namespace));
            let cells =
                self.shown.iter().map(|index| row.cells.get(*index).map(cells::print).unwrap_or_default());
            self.table.rows.push(namespace.into_iter().chain(cells).collect());
        }
    }
}

fn name_and_age(object: Object) -> Row {
    let cells =
        vec![object.metadata.name.as_str().into(), cells::age(object.metadata.creation_timestamp).into()];
    Row { cells, object }
}
