//! Prices, and one cluster as the cloud shows it.

use std::time::Duration;

use keelyard_model::{ClusterSpec, Control, Decimal, Estimate, Money, Role};
use serde_json::{Value, json};

use crate::support::*;

/// The simulator's monthly price of one thing, with VAT, read without the provider.
pub fn list_price(lab: &Lab, section: &str, name: &str, location: &str) -> Decimal {
    let pricing = lab.cloud(|cloud| cloud.call("GET", "/pricing", Value::Null))["pricing"][section].take();
    let find = |list: &Value, is_it: &dyn Fn(&Value) -> bool| {
        list.as_array().unwrap().iter().find(|entry| is_it(entry)).unwrap().clone()
    };
    let price = pricing.get("price_per_gb_month").cloned().unwrap_or_else(|| {
        let entry = find(&pricing, &|entry| entry["name"] == name || entry["type"] == name);
        find(&entry["prices"], &|price| price["location"] == location)["price_monthly"].take()
    });
    price["gross"].as_str().unwrap().parse().unwrap()
}

pub fn euros(amount: Decimal) -> Option<Money> {
    Some(Money::new(amount, "EUR"))
}

async fn estimate(lab: &Lab, spec: &ClusterSpec) -> Estimate {
    lab.rig
        .ask(async |provider| provider.cloud().unwrap().estimate(spec, &lab.account()).await)
        .await
        .unwrap()
}

#[test]
fn the_estimate_is_the_price_list_and_the_view_then_agrees_with_it() {
    for (location, small, large) in [("fsn1", "cx23", "cx33"), ("sin", "cpx22", "ccx13")] {
        in_project(async |lab| {
            let wanted = ClusterSpec {
                location: Some(location.into()),
                ..typed(0, small, typed(1, large, spec(1, 2)))
            };
            let price = |section, name| list_price(&lab, section, name, location);
            let total = price("server_types", small)
                + price("server_types", large) * Decimal::TWO
                + price("primary_ips", "ipv4") * Decimal::from(3)
                + price("load_balancer_types", "lb11");
            let estimate = estimate(&lab, &wanted).await;
            assert_eq!(estimate.monthly, euros(total));
            assert_eq!(
                Money::total("EUR", estimate.items.iter().map(|item| item.monthly.as_ref())),
                euros(total)
            );
            assert!(estimate.note.contains("VAT"), "{}", estimate.note);

            lab.apply(&wanted).await;
            let labels = json!({"keelyard/cluster": lab.id().await});
            let volume = json!({"name": "data", "size": 30, "location": location, "labels": labels});
            lab.cloud(|cloud| cloud.make("volume", volume));
            let view = lab.view().await;
            assert_eq!(view.monthly, euros(total + price("volume", "") * Decimal::from(30)));
            let following = view.resources.iter().filter(|resource| resource.follows_spec && resource.billed);
            assert_eq!(
                Money::total("EUR", following.map(|resource| resource.monthly.as_ref())),
                euros(total)
            );
        });
    }
}

#[test]
fn a_primary_ip_is_priced_once_and_an_unknown_type_leaves_the_total_unknown() {
    in_project(async |lab| {
        let price = |section, name| list_price(&lab, section, name, "fsn1");
        let machine = price("server_types", "cx23") + price("primary_ips", "ipv4");
        assert_eq!(estimate(&lab, &at_primary_ip(0)).await.monthly, euros(machine));
        let private = pool_with(1, json!({"publicAddress": false}), at_primary_ip(1));
        assert_eq!(estimate(&lab, &private).await.monthly, euros(machine + price("server_types", "cx23")));
        assert_eq!(estimate(&lab, &typed(1, "cx99", spec(1, 1))).await.monthly, None);
        lab.apply(&at_primary_ip(0)).await;
        assert_eq!(lab.view().await.monthly, euros(machine));
    });
}

#[test]
fn the_view_has_every_resource_and_machine_and_asks_only_the_cloud() {
    in_crowded_project(async |lab| {
        for workers in [0, 1, 2] {
            lab.apply(&spec(1, workers)).await;
            lab.rig.let_pass(Duration::from_secs(60)).await;
        }
        let scripts = lab.world.machines.state().scripts.len();
        let view = lab.view().await;
        assert_eq!(lab.world.machines.state().scripts.len(), scripts);
        // A server's row includes its address.
        let mut own = lab.own();
        own.retain(|found| found.kind != "primary_ip");
        assert_eq!(
            sorted(view.resources.iter().map(|shown| (shown.id.clone(), shown.billed))),
            sorted(own.iter().map(|found| (found.id.to_string(), found.billed)))
        );
        let servers = view.resources.iter().filter(|resource| resource.kind == "server");
        assert_eq!(
            Vec::from_iter(servers.map(|it| &*it.name)),
            ["lab-workers-3", "lab-workers-2", "lab-servers-2"]
        );

        let groups = view.groups.iter().map(|group| (&*group.name, group.role, group.instances.len()));
        assert_eq!(
            Vec::from_iter(groups),
            [("servers", Some(Role::ControlPlane), 1), ("workers", Some(Role::Worker), 2)]
        );
        for instance in view.groups.iter().flat_map(|group| &group.instances) {
            let server = lab.server(&instance.name);
            assert_eq!(json!(instance.private_address), server["private_net"][0]["ip"]);
            assert_eq!(json!(instance.public_address), server["public_net"]["ipv4"]["ip"]);
            assert_eq!(
                (&*instance.state, &*instance.machine_type, instance.needs_update),
                ("running", "cx23", Some(false))
            );
        }

        let balancer = lab.the("load_balancer");
        assert!(view.api_address.unwrap().contains(balancer["public_net"]["ipv4"]["ip"].as_str().unwrap()));
        assert!(!view.deletes_instances);
        lab.console("load_balancer", &balancer, "disable_public_interface", Value::Null);
        let view = lab.view().await;
        assert_eq!(view.api_address, None);
        assert!(view.api_note.unwrap().contains("not public"));
    });
}

#[test]
fn prices_that_cannot_be_had_are_unknown_and_not_zero() {
    in_project(async |lab| {
        lab.apply(&spec(1, 0)).await;
        lab.cloud(|cloud| cloud.fail_request("GET", "/pricing", 1000, "server_error"));
        lab.rig.let_pass(Duration::from_secs(3600)).await;
        let view = lab.view().await;
        assert_eq!((view.monthly, view.groups[0].instances.len()), (None, 1));
    });
}

#[test]
fn the_form_offers_what_the_location_sells_and_its_suggestion_can_be_created() {
    in_project(async |lab| {
        let mut draft = ClusterSpec { pools: Vec::new(), ..spec(1, 0) };
        let pages =
            lab.rig.ask(async |provider| provider.form(&draft, Some(&lab.account())).await).await.unwrap();
        let control =
            |key| pages.iter().flat_map(|page| &page.fields).find(|field| field.key == key).unwrap();
        let Control::Choice { choices } = &control("location").control else { panic!("no locations") };
        assert_eq!(
            sorted(choices.iter().map(|it| &*it.value)),
            ["ash", "fsn1", "hel1", "hil", "nbg1", "sin"]
        );
        let Control::MachinePools { types, suggested, .. } = &control("pools").control else {
            panic!("no types")
        };
        let offer = |name| types.iter().find(|offer| offer.name == name);
        let cx33 = offer("cx33").expect("it is on the second page");
        assert_eq!((cx33.cores, &cx33.unavailable), (4, &None));
        assert_eq!(cx33.monthly, euros(list_price(&lab, "server_types", "cx33", "fsn1")));
        assert!(offer("cx53").unwrap().unavailable.is_some());
        assert!(["cx22", "cpx11"].into_iter().filter_map(offer).all(|offer| offer.unavailable.is_some()));
        draft.pools = suggested.clone();
        lab.apply(&draft).await;
    });
}
