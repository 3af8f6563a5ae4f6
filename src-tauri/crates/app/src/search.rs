//! Filters, orders and pages the fleet.

use std::cmp::Reverse;

use keelyard_model::{Cluster, ClusterOrder, ClusterPage, ClusterQuery, Health, LabelFilter, Result};
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Matcher, Utf32Str};

const MAX_QUERY_LENGTH: usize = 512;

/// `clusters` come newest first. The hub leads in every order.
pub(crate) fn page(clusters: Vec<Cluster>, query: &ClusterQuery) -> Result<ClusterPage> {
    let filter = LabelFilter::parse(&query.labels)?;
    let mut search = Search::new(&query.text);
    let mut found: Vec<(u32, Cluster)> = clusters
        .into_iter()
        .filter(|cluster| {
            filter.matches(&cluster.details.labels) && (!query.attention || needs_attention(cluster))
        })
        .filter_map(|cluster| Some((search.score(&cluster)?, cluster)))
        .collect();
    match query.order {
        ClusterOrder::Newest => found.sort_by_key(|(score, _)| Reverse(*score)),
        ClusterOrder::Name => found.sort_by_cached_key(|(_, Cluster { details, .. })| {
            details.alias.as_ref().unwrap_or(&details.name).to_lowercase()
        }),
        ClusterOrder::Health => found.sort_by_key(|(_, cluster)| Reverse(severity(cluster))),
    }
    found.sort_by_key(|(_, cluster)| !cluster.hub);
    let total = found.len();
    let page = found.into_iter().skip(query.offset).take(query.limit.unwrap_or(usize::MAX));
    Ok(ClusterPage { items: page.map(|(_, cluster)| cluster).collect(), total })
}

fn severity(cluster: &Cluster) -> u8 {
    match cluster.status.as_ref().map(|status| status.health) {
        Some(Health::Unreachable) => 5,
        Some(Health::NeedsSignIn) => 4,
        Some(Health::Degraded) => 3,
        None => 2,
        Some(Health::Stopped) => 1,
        Some(Health::Healthy) => 0,
    }
}

fn needs_attention(cluster: &Cluster) -> bool {
    severity(cluster) >= 3 || cluster.source.as_ref().is_some_and(|source| source.changed)
}

/// Every word must match. Only names and aliases match fuzzily: in longer text, almost anything would.
struct Search {
    words: Vec<(String, Atom)>,
    matcher: Matcher,
    buffer: Vec<char>,
}

impl Search {
    fn new(text: &str) -> Self {
        let text: String = text.to_lowercase().chars().take(MAX_QUERY_LENGTH).collect();
        let atom = |word| Atom::new(word, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
        let words = text.split_whitespace().map(|word| (word.to_owned(), atom(word))).collect();
        Self { words, matcher: Matcher::default(), buffer: Vec::new() }
    }

    fn score(&mut self, cluster: &Cluster) -> Option<u32> {
        let details = &cluster.details;
        let mut total = 0;
        for (word, atom) in &self.words {
            let titles = [Some(&details.name), details.alias.as_ref()].into_iter().flatten();
            let fuzzy = titles
                .filter_map(|title| atom.score(Utf32Str::new(title, &mut self.buffer), &mut self.matcher));
            total += u32::from(fuzzy.max().or_else(|| other_text(cluster).contains(word).then_some(0))?);
        }
        Some(total)
    }
}

fn other_text(cluster: &Cluster) -> String {
    let labels = cluster.details.labels.iter().map(|(key, value)| format!("{key}={value}"));
    let server = cluster.endpoint.as_ref().map(|endpoint| endpoint.server.clone());
    let parts =
        labels.chain(server).chain(cluster.details.description.clone()).chain(cluster.provider.clone());
    parts.collect::<Vec<_>>().join(" ").to_lowercase()
}
