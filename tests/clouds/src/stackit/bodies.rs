//! What each request may carry.

use std::net::{IpAddr, Ipv4Addr};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ipnet::{IpNet, Ipv4Net};

use super::shape::Shape::{self, Either, Flag, List, Map, Null, Number, Object, OneOf, Required, Text};

const ANY: usize = usize::MAX;
const TEXT: Shape = Text(|text| text.len() <= 255);
const UUID: Shape = Text(is_uuid);
const NAME: Shape = Text(|text| is_word(text, " /._-", 127));
const HOST: Shape = Text(|text| text.len() <= 63 && text.split('.').all(|part| is_word(part, "-", 63)));
const LOWER_NAME: Shape = Text(|text| is_word(text, "-", 63) && text == text.to_lowercase());
const IPV4: Shape = Text(|text| text.parse::<Ipv4Addr>().is_ok());
const RANGE: Shape = Text(|text| text.parse::<IpNet>().is_ok());
const PORT: Shape = Number(1, 65535);
const SIZE: Shape = Number(1, 16_000);
const SECONDS: Shape = Text(|text| text.strip_suffix('s').is_some_and(is_at_most_an_hour));
const LABELS: Shape = Map(
    |key| is_word(key, "_.-", 63) && !key.starts_with("stackit-"),
    |value| value.is_empty() || is_word(value, "_.-", 63),
);
const METADATA: Shape = Map(|key| is_made_of(key, "-_:. ", 255), |value| value.chars().count() <= 255);
const ADDRESSES: Shape = List(&Either(&RANGE, &Text(|text| text.parse::<IpAddr>().is_ok())), ANY);
const SOURCE: Shape = Object(&[("type", Required(&OneOf(&["image", "volume"]))), ("id", Required(&UUID))]);

fn is_made_of(text: &str, others: &str, longest: usize) -> bool {
    (1..=longest).contains(&text.len())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
}

fn is_word(text: &str, inner: &str, longest: usize) -> bool {
    is_made_of(text, inner, longest) && text.trim_matches(|it| inner.contains(it)) == text
}

pub(super) fn is_uuid(text: &str) -> bool {
    uuid::Uuid::try_parse(text).is_ok_and(|id| id.to_string() == text)
}

fn is_at_most_an_hour(seconds: &str) -> bool {
    seconds.parse::<f64>().is_ok_and(|seconds| (0.0..=3600.0).contains(&seconds))
}

fn is_public_key(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let kind = words.next().unwrap_or_default();
    let curve = kind.strip_prefix("ecdsa-sha2-nistp");
    (matches!(kind, "ssh-rsa" | "ssh-ed25519") || matches!(curve, Some("256" | "384" | "521")))
        && words.next().is_some_and(|key| STANDARD.decode(key).is_ok())
}

pub(super) const RENAME: Shape = Object(&[("name", NAME), ("labels", LABELS)]);
pub(super) const RELABEL: Shape = Object(&[("labels", LABELS)]);
pub(super) const DESCRIBE: Shape = Object(&[("name", NAME), ("description", TEXT), ("labels", LABELS)]);

pub(super) const NETWORK: Shape = Object(&[
    ("name", Required(&NAME)),
    ("labels", LABELS),
    ("routed", Flag),
    ("dhcp", Flag),
    (
        "ipv4",
        Either(
            &Object(&[
                ("prefix", Required(&Text(|text| text.parse::<Ipv4Net>().is_ok()))),
                ("nameservers", List(&IPV4, 3)),
            ]),
            &Object(&[("prefixLength", Required(&Number(8, 29))), ("nameservers", List(&IPV4, 3))]),
        ),
    ),
]);

pub(super) const SECURITY_GROUP: Shape =
    Object(&[("name", Required(&NAME)), ("description", TEXT), ("labels", LABELS), ("stateful", Flag)]);

pub(super) const RULE: Shape = Object(&[
    ("direction", Required(&OneOf(&["ingress", "egress"]))),
    ("ethertype", OneOf(&["IPv4", "IPv6"])),
    ("protocol", Either(&TEXT, &Number(0, 255))),
    ("portRange", Object(&[("min", Required(&Number(0, 65535))), ("max", Required(&Number(0, 65535)))])),
    ("icmpParameters", Object(&[("type", Required(&Number(0, 255))), ("code", Required(&Number(0, 255)))])),
    ("ipRange", RANGE),
    ("remoteSecurityGroupId", UUID),
    ("description", TEXT),
]);

const KEY_NAME: Shape = Text(|text| is_made_of(text, "@._-", 127));
pub(super) const KEY_PAIR: Shape =
    Object(&[("publicKey", Required(&Text(is_public_key))), ("name", KEY_NAME), ("labels", LABELS)]);

const POLICIES: Shape =
    OneOf(&["hard-anti-affinity", "soft-anti-affinity", "hard-affinity", "soft-affinity"]);
pub(super) const AFFINITY_GROUP: Shape =
    Object(&[("name", Required(&NAME)), ("policy", Required(&POLICIES))]);

const NIC_FIELDS: &[(&str, Shape)] = &[
    ("ipv4", IPV4),
    ("name", NAME),
    ("description", TEXT),
    ("labels", LABELS),
    ("securityGroups", List(&UUID, ANY)),
    ("allowedAddresses", ADDRESSES),
    ("nicSecurity", Flag),
];
pub(super) const NIC: Shape = Object(NIC_FIELDS);
/// All but the address.
pub(super) const NIC_CHANGE: Shape = Object(NIC_FIELDS.split_at(1).1);

pub(super) const PUBLIC_IP: Shape = Object(&[("labels", LABELS), ("networkInterface", Either(&UUID, &Null))]);

pub(super) const VOLUME: Shape = Object(&[
    ("availabilityZone", Required(&TEXT)),
    ("size", Required(&SIZE)),
    ("name", NAME),
    ("description", TEXT),
    ("labels", LABELS),
    ("performanceClass", NAME),
    ("bootable", Flag),
    ("source", SOURCE),
]);

pub(super) const ATTACHMENT: Shape = Either(&Object(&[("deleteOnTermination", Flag)]), &Null);

pub(super) const SERVER: Shape = Object(&[
    ("name", Required(&HOST)),
    ("machineType", Required(&NAME)),
    (
        "networking",
        Required(&Either(
            &Object(&[("networkId", Required(&UUID))]),
            &Object(&[("nicIds", Required(&List(&UUID, ANY)))]),
        )),
    ),
    ("imageId", UUID),
    (
        "bootVolume",
        Object(&[
            ("source", Required(&SOURCE)),
            ("size", SIZE),
            ("performanceClass", NAME),
            ("deleteOnTermination", Flag),
        ]),
    ),
    // OpenStack's limit. STACKIT states none.
    ("userData", Text(|text| text.len() <= 65_535 && STANDARD.decode(text).is_ok())),
    ("securityGroups", List(&NAME, ANY)),
    ("keypairName", KEY_NAME),
    ("affinityGroup", UUID),
    ("volumes", List(&UUID, ANY)),
    ("availabilityZone", TEXT),
    ("serviceAccountMails", List(&Text(|text| text.contains('@') && is_word(text, "@.-", 255)), 1)),
    ("agent", Object(&[("provisioned", Flag)])),
    ("metadata", METADATA),
    ("labels", LABELS),
    ("configDrive", Flag),
]);

pub(super) const SERVER_CHANGE: Shape = Object(&[("name", HOST), ("labels", LABELS), ("metadata", METADATA)]);

const TARGET: Shape =
    Object(&[("displayName", Required(&Text(|text| is_word(text, "-", 63)))), ("ip", Required(&IPV4))]);

pub(super) const TARGET_POOL: Shape = Object(&[
    ("name", Required(&LOWER_NAME)),
    ("targetPort", Required(&PORT)),
    ("targets", List(&TARGET, 250)),
    ("sessionPersistence", Object(&[("useSourceIpAddress", Flag)])),
    (
        "activeHealthCheck",
        Object(&[
            ("healthyThreshold", Number(1, 1_000_000)),
            ("unhealthyThreshold", Number(1, 1_000_000)),
            ("interval", SECONDS),
            ("intervalJitter", SECONDS),
            ("timeout", SECONDS),
        ]),
    ),
]);

const LISTENER: Shape = Object(&[
    ("displayName", TEXT),
    ("port", Required(&PORT)),
    ("protocol", Required(&OneOf(&["PROTOCOL_TCP"]))),
    ("targetPool", Required(&LOWER_NAME)),
    ("tcp", Object(&[("idleTimeout", SECONDS)])),
]);

const BALANCER_NETWORK: Shape =
    Object(&[("networkId", Required(&UUID)), ("role", Required(&OneOf(&["ROLE_LISTENERS_AND_TARGETS"])))]);

pub(super) const PLANS: &[&str] = &["p10", "p50", "p250", "p750"];

pub(super) const BALANCER: Shape = Object(&[
    ("name", Required(&LOWER_NAME)),
    ("planId", OneOf(PLANS)),
    ("externalAddress", IPV4),
    ("networks", Required(&List(&BALANCER_NETWORK, 1))),
    ("listeners", Required(&List(&LISTENER, 20))),
    ("targetPools", Required(&List(&TARGET_POOL, 20))),
    ("labels", LABELS),
    ("disableTargetSecurityGroupAssignment", Flag),
    ("version", TEXT),
    (
        "options",
        Object(&[
            ("accessControl", Object(&[("allowedSourceRanges", List(&RANGE, ANY))])),
            ("privateNetworkOnly", Flag),
        ]),
    ),
]);
