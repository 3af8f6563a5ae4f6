//! Plans and applies several clusters in one go. None starts unless all can be planned; once started, each
//! runs by itself.

use futures::future::join_all;
use keelyard_model::text::count;
use keelyard_model::{ClusterSpec, Error, Money, Operation, OperationState, Result, Review};
use serde::Serialize;

use crate::operations::{PricedPlan, go_ahead};
use crate::output::{self, about, note, sections, table, word};
use crate::plans::describe_review;
use crate::progress::{POLL, Watch, stopped};
use crate::{Cli, Outcome};

#[derive(Serialize)]
struct Planned<'a> {
    clusters: Vec<NamedPlan<'a>>,
    #[serde(flatten)]
    total: Total<'a>,
}

#[derive(Serialize)]
struct NamedPlan<'a> {
    name: &'a str,
    #[serde(flatten)]
    plan: PricedPlan<'a>,
}

#[derive(Default, Serialize)]
struct Total<'a> {
    /// A sum for each currency.
    monthly: Vec<Money>,
    /// The billed clusters that the sums leave out.
    unpriced: Vec<&'a str>,
}

#[derive(Serialize)]
struct Applied<'a> {
    name: &'a str,
    /// Missing where there was nothing to do, or it could not start.
    operation: Option<Operation>,
    error: Option<Error>,
}

impl Cli {
    pub async fn plan_several(&self, specs: &[ClusterSpec]) -> Outcome {
        if specs.iter().any(|spec| spec.account.is_some()) {
            self.unlock().await?;
        }
        let reviews = self.review_all(specs).await?;
        let clusters = specs.iter().zip(&reviews).map(|(spec, Review { plan, quote, .. })| NamedPlan {
            name: &spec.name,
            plan: PricedPlan { plan, quote },
        });
        let planned = Planned { clusters: clusters.collect(), total: self.total(specs, &reviews) };
        self.out.show(&planned, || self.describe_all(specs, &reviews))
    }

    pub async fn apply_several(&self, specs: &[ClusterSpec], yes: bool, allow_delete: bool) -> Outcome {
        self.unlock().await?;
        for spec in specs {
            self.app.permit_spec(spec).await?;
        }
        let reviews = self.review_all(specs).await?;
        self.describe_all(specs, &reviews).iter().for_each(note);
        if !allow_delete {
            check_no_removals(specs, &reviews)?;
        }
        if !yes && reviews.iter().any(|review| !review.plan.steps.is_empty()) {
            go_ahead().await?;
        }
        let applied = self.run_all(specs, &reviews, yes).await;
        let operations: Vec<_> = applied.iter().filter_map(|one| one.operation.as_ref()).collect();
        self.note_aftermath(&operations).await;
        self.out.show(&applied, || table(&["NAME", "RESULT"], applied.iter().map(Applied::row)))?;
        let errors: Vec<_> =
            applied.iter().filter_map(|one| Some(about(one.name, one.error.clone()?))).collect();
        Ok(report(&errors, specs.len(), "failed", "Mend the cause, then run the same command again.")?)
    }

    async fn review_all(&self, specs: &[ClusterSpec]) -> Result<Vec<Review>> {
        let (mut reviews, mut errors) = (Vec::new(), Vec::new());
        for (spec, review) in specs.iter().zip(join_all(specs.iter().map(|spec| self.app.review(spec))).await)
        {
            match review {
                Ok(review) => reviews.push(review),
                Err(error) => errors.push(about(&spec.name, error)),
            }
        }
        let fate = "could not be planned, so nothing was done";
        report(&errors, specs.len(), fate, "Mend the cause, or leave those specs out.").map(|()| reviews)
    }

    fn describe_all(&self, specs: &[ClusterSpec], reviews: &[Review]) -> Vec<String> {
        let plans = specs.iter().zip(reviews).map(|(spec, review)| {
            let lines = describe_review(review, self.is_priced(&spec.provider)).into_iter();
            let indented = lines.map(|line| format!("  {line}").trim_end().to_owned());
            [format!("{}:", spec.name)].into_iter().chain(indented).collect()
        });
        sections(plans.chain([self.total(specs, reviews).lines()]))
    }

    fn total<'a>(&self, specs: &'a [ClusterSpec], reviews: &[Review]) -> Total<'a> {
        let mut total = Total::default();
        for (spec, review) in specs.iter().zip(reviews).filter(|(spec, _)| self.is_priced(&spec.provider)) {
            let Some(estimate) = &review.quote.estimate else { continue };
            let Some(monthly) = &estimate.monthly else {
                total.unpriced.push(&spec.name);
                continue;
            };
            match total.monthly.iter_mut().find_map(|sum| Some((sum.plus(monthly)?, sum))) {
                Some((raised, sum)) => *sum = raised,
                None => total.monthly.push(monthly.clone()),
            }
        }
        total
    }

    async fn run_all<'a>(&self, specs: &'a [ClusterSpec], reviews: &[Review], yes: bool) -> Vec<Applied<'a>> {
        let starting = specs
            .iter()
            .zip(reviews)
            .map(|(spec, review)| self.app.apply_reviewed(spec, &review.plan.removes));
        let (mut applied, mut watches) = (Vec::new(), Vec::new());
        for (spec, started) in specs.iter().zip(join_all(starting).await) {
            watches.push(started.clone().ok().flatten().map(|id| Watch::among_others(id, &spec.name)));
            applied.push(Applied { name: &spec.name, operation: None, error: started.err() });
        }
        // One loop shows them all, so that their questions come one at a time.
        while watches.iter().any(Option::is_some) {
            tokio::time::sleep(POLL).await;
            for (slot, one) in watches.iter_mut().zip(&mut applied) {
                let Some(watch) = slot else { continue };
                match self.look(watch, yes).await {
                    Ok(None) => continue,
                    Ok(Some(operation)) => {
                        let first = one.error.take();
                        one.error = (operation.state != OperationState::Succeeded)
                            .then(|| first.unwrap_or_else(|| stopped(operation.clone())));
                        one.operation = Some(operation);
                    }
                    // It could wait for an answer for ever. It is still watched, to report what it leaves.
                    Err(error) if one.error.is_none() => {
                        one.error = Some(error);
                        if self.app.cancel(&watch.id).await.is_ok() {
                            continue;
                        }
                    }
                    Err(_) => {}
                }
                *slot = None;
            }
        }
        applied
    }
}

impl Total<'_> {
    fn lines(&self) -> Vec<String> {
        let sums: Vec<_> = self.monthly.iter().map(Money::to_string).collect();
        let (sum, unpriced) = (sums.join(" and "), self.unpriced.join(", "));
        vec![match (sum.is_empty(), unpriced.is_empty()) {
            (true, true) => return Vec::new(),
            (true, false) => "Total: price not available.".into(),
            (false, true) => format!("Total: {sum} a month."),
            (false, false) => format!("Total: {sum} a month, without {unpriced} (price not available)."),
        }]
    }
}

impl Applied<'_> {
    fn row(&self) -> Vec<String> {
        let result = match (&self.operation, &self.error) {
            (Some(_), None) => "done".into(),
            (None, None) => "nothing to do".into(),
            (Some(operation), Some(_)) => word(&operation.state),
            (None, Some(_)) => "failed".into(),
        };
        vec![self.name.into(), result]
    }
}

fn check_no_removals(specs: &[ClusterSpec], reviews: &[Review]) -> Result<()> {
    let removing = specs.iter().zip(reviews).filter(|(_, review)| !review.plan.removes.is_empty());
    let names: Vec<_> = removing.map(|(spec, _)| spec.name.as_str()).collect();
    if names.is_empty() {
        return Ok(());
    }
    let message = format!("This would remove something of {}, so nothing was done.", names.join(", "));
    Err(Error::conflict(message, "Add --allow-delete to agree to that."))
}

/// Prints each error, and fails if there is any. `fate` completes "1 of 3 clusters …".
fn report(errors: &[Error], clusters: usize, fate: &str, action: &str) -> Result<()> {
    if errors.is_empty() {
        return Ok(());
    }
    errors.iter().for_each(output::error);
    let message = format!("{} of {} {fate}.", errors.len(), count(clusters, "cluster"));
    Err(Error::conflict(message, action))
}
