//! `keelyard get` and `keelyard kinds`.

use keelyard_app::{Interaction, Listing, Scope};
use keelyard_model::{ClusterId, Error, Kind, RowOrder, Table};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::arguments::Format;
use crate::output::{Aligner, Spool, note, table};
use crate::{Cli, Outcome};

#[derive(clap::Subcommand)]
pub enum TableCommand {
    /// List a cluster's objects of one kind, in kubectl's columns
    Get(Get),
    /// List the kinds of resource that a cluster has
    Kinds { name: String },
}

#[derive(clap::Args)]
pub struct Get {
    name: String,
    kind: String,
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[arg(short, long)]
    namespace: Option<String>,
    /// Only objects with these labels, as in app=web or 'env in (a,b)'
    #[arg(short = 'l', long)]
    selector: Option<String>,
    /// Also the columns of kubectl's -o wide
    #[arg(long)]
    wide: bool,
    /// Sort by this column, as in age or restarts
    #[arg(long, value_name = "COLUMN")]
    sort: Option<String>,
    /// Largest first
    #[arg(long, requires = "sort")]
    descending: bool,
}

impl Cli {
    pub async fn table_command(&self, command: TableCommand) -> Outcome {
        match command {
            TableCommand::Get(options) => self.get(options).await,
            TableCommand::Kinds { name } => self.kinds(&name).await,
        }
    }

    async fn get(&self, options: Get) -> Outcome {
        let Get { name, kind, all_namespaces, namespace, selector, wide, sort, descending } = options;
        let listing = Listing {
            kind,
            scope: if all_namespaces {
                Scope::All
            } else {
                namespace.map_or(Scope::Default, Scope::Namespace)
            },
            labels: selector.unwrap_or_default(),
            wide,
            sort: sort.map(|column| RowOrder { column, descending }),
        };
        let id = self.unlocked_cluster(&name).await?.id;
        if matches!(self.out.0, Format::Text) {
            return self.print_as_it_arrives(&id, &listing).await;
        }
        self.out.show(&Objects(self.app.whole_table(&id, &listing, Interaction::Terminal).await?), Vec::new)
    }

    async fn print_as_it_arrives(&self, id: &ClusterId, listing: &Listing) -> Outcome {
        let (spool, mut aligner) = (Spool::start(), Aligner::default());
        let mut is_wanted = true;
        let print = |part: Table| {
            is_wanted = spool.print(aligner.lines(&part.columns, &part.rows));
            if is_wanted { Ok(()) } else { Err(Error::cancelled()) }
        };
        let listed = self.app.table_in_parts(id, listing, Interaction::Terminal, print).await;
        spool.finish().await?;
        if is_wanted {
            listed?;
        }
        if !aligner.has_begun() {
            note("None found.");
        }
        Ok(())
    }

    async fn kinds(&self, name: &str) -> Outcome {
        let found = self.app.kinds(&self.unlocked_cluster(name).await?.id, Interaction::Terminal).await?;
        for api in &found.broken {
            note(format!("The API {api} did not answer, so its kinds are left out."));
        }
        let row = |kind: &Kind| {
            let Kind { name, kind, api_version, namespaced, short_names } = kind.clone();
            vec![name, short_names.join(","), api_version, namespaced.to_string(), kind]
        };
        let header = ["NAME", "SHORTNAMES", "APIVERSION", "NAMESPACED", "KIND"];
        self.out.show(&found, || table(&header, found.kinds.iter().map(row)))
    }
}

/// Each row as an object, made only while it is written.
struct Objects(Table);

impl Serialize for Objects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys: Vec<_> = self.0.columns.iter().map(|column| column.to_lowercase()).collect();
        let object = |row: &Vec<String>| {
            keys.iter().cloned().zip(row.iter().cloned().map(Value::String)).collect::<Map<_, _>>()
        };
        serializer.collect_seq(self.0.rows.iter().map(object))
    }
}
