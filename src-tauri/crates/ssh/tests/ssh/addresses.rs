use keelyard_ssh::Address;

use crate::support::random_text;

#[test]
fn reads_the_usual_spellings() {
    let cases = [
        ("10.0.0.1", None, "10.0.0.1", 22),
        (" ops@Node-1.Example.com.:2222\t", Some("ops"), "node-1.example.com", 2222),
        ("ssh://ops@host:22/", Some("ops"), "host", 22),
        ("me@corp.example@host", Some("me@corp.example"), "host", 22),
        ("2001:DB8:0::1", None, "2001:db8::1", 22),
        ("root@[2001:db8::1]:2222", Some("root"), "2001:db8::1", 2222),
        ("[::1]", None, "::1", 22),
    ];
    for (text, user, host, port) in cases {
        assert_eq!(
            Address::parse(text).unwrap(),
            Address { user: user.map(Into::into), host: host.into(), port }
        );
    }
}

#[test]
fn names_the_fault_and_never_repeats_a_password() {
    let cases = [
        ("", "no machine"),
        ("ops@", "no machine"),
        ("@host", "user name"),
        ("root:hunter2@host", "password"),
        ("host:hunter2", "port"),
        ("host:0", "port"),
        ("host:65536", "port"),
        ("a, b", "one machine"),
        ("https://host", "web address"),
        ("10.0.0.256", "IPv4"),
        ("010.0.0.1", "IPv4"),
        ("10.0.0.0/24", "host name"),
        ("-oProxyCommand=x", "host name"),
        ("$(id)", "host name"),
        ("[::1", "bracket"),
    ];
    for (text, cause) in cases {
        let error = Address::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{text}: {error}");
    }
}

#[test]
fn whatever_is_accepted_is_written_back_the_same() {
    let pieces =
        ["a", "B", "1", "22", "10.0.0.1", "::", ":", "@", ".", "-", "[", "]", "é", " ", "ssh://", "'"];
    let mut random = fastrand::Rng::with_seed(4);
    let texts = std::iter::repeat_with(|| random_text(&mut random, &pieces, 6)).take(30_000);
    let accepted: Vec<_> = texts.filter_map(|text| Address::parse(&text).ok()).collect();
    assert!(accepted.len() > 1_000);
    for address in accepted {
        assert_eq!(Address::parse(&address.to_string()).unwrap(), address);
        assert!(address.host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte)));
    }
}
