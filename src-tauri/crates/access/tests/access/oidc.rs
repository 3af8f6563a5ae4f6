//! The `oidc` auth-provider, against an issuer on loopback that hands out a service account's token.

use std::sync::{LazyLock, Mutex};

use keelyard_access::{Credential, Interaction, Kubeconfig, load_files};
use keelyard_model::ErrorCode::{NeedsSignIn, Unavailable};
use keelyard_model::Result;
use keelyard_testbed::{Port, Scratch};
use serde_json::json;

use crate::support::web::{self, Site, reply_json};
use crate::support::*;

static ID_TOKEN: LazyLock<String> = LazyLock::new(|| service_account_token("oidc"));
const USER: &str = "system:serviceaccount:default:oidc";

/// Each refresh token works once: `refresh-0`, then `refresh-1`, and so on.
fn issuer(knows_client: fn(&http::Request<String>) -> bool) -> Site {
    let (generation, id_token) = (Mutex::new(0), ID_TOKEN.clone());
    Site::start(web::trusted_tls(), move |request| {
        if request.uri().path() == "/realm/.well-known/openid-configuration" {
            return reply_json(
                200,
                json!({"token_endpoint": format!("https://{}/token", web::header(request, "host"))}),
            );
        }
        let mut generation = generation.lock().unwrap();
        if !knows_client(request) || !request.body().contains(&format!("refresh_token=refresh-{generation}"))
        {
            let description = format!("Token is not active: {}", request.body());
            return reply_json(400, json!({"error": "invalid_grant", "error_description": description}));
        }
        *generation += 1;
        reply_json(
            200,
            json!({"access_token": "a", "id_token": id_token, "refresh_token": format!("refresh-{generation}")}),
        )
    })
}

fn user(issuer: &str, settings: &str) -> String {
    let authority = if settings.contains("authority") { "" } else { "idp-certificate-authority-data: $CA," };
    let settings = format!("idp-issuer-url: {issuer}/realm, client-id: app, {authority} {settings}");
    config(TRUSTED, &format!("auth-provider: {{name: oidc, config: {{{settings}}}}}"))
}

fn sign_in(kubeconfig: &Kubeconfig, previous: Option<&Credential>) -> Result<Credential> {
    wait(kubeconfig.sign_in(previous, Interaction::Background, &drop))
}

#[test]
fn we_sign_in_wherever_kubectl_does() {
    type Check = fn(&http::Request<String>) -> bool;
    let in_header: Check =
        |request| web::header(request, "authorization") == format!("Basic {}", base64("app:s%2B1"));
    let in_form: Check = |request| request.body().contains("client_secret=s%2B1");
    let public: Check = |request| request.body().contains("client_id=app");
    let folder = Scratch::create();
    folder.write("issuer.crt", plane().ca_pem());
    for (knows_client, settings) in [
        (public, format!("id-token: {}", *ID_TOKEN)),
        (public, "refresh-token: refresh-0".into()),
        (
            public,
            format!(
                "refresh-token: refresh-0, idp-certificate-authority: {}/issuer.crt",
                folder.path().display()
            ),
        ),
        (in_header, format!("refresh-token: refresh-0, client-secret: s+1, id-token: {}", unsigned_token(1))),
        (in_form, "refresh-token: refresh-0, client-secret: s+1, id-token: ''".into()),
    ] {
        let fresh = || [folder.write("config", user(&issuer(knows_client).url, &settings))];
        let ours = we_are(load_files(&fresh())).unwrap();
        assert_eq!(ours["username"], USER);
        assert_eq!(Ok(ours), kubectl_is(&mut kubectl(&fresh())));
    }
}

#[test]
fn a_rotated_refresh_token_is_stored_used_and_exported() {
    let kubeconfig = kubeconfig(&user(&issuer(|_| true).url, "refresh-token: refresh-0"));
    let first = Credential::from_stored(&sign_in(&kubeconfig, None).unwrap().to_stored()).unwrap();
    assert!(first.is_fresh() && first.expires_at().is_some());
    let second = sign_in(&kubeconfig, Some(&first)).unwrap();
    assert!(kubeconfig.export_with_secrets("x", Some(&second)).unwrap().expose().contains("refresh-2"));
    assert!(!second.to_exec_output().unwrap().expose().contains("refresh-2"));
    let error = assert_error(sign_in(&kubeconfig, None), NeedsSignIn, "Token is not active");
    assert!(!error.message.contains("refresh-0"), "{error}");
}

#[test]
fn a_token_that_is_rejected_before_it_expires_is_renewed() {
    let settings = format!("refresh-token: refresh-0, id-token: {}", unsigned_token(4_000_000_000));
    let connection =
        keelyard_access::Connection::direct(&kubeconfig(&user(&issuer(|_| true).url, &settings)));
    assert_eq!(wait(connection.unwrap().greet()).unwrap().user.as_deref(), Some(USER));
}

#[test]
fn only_an_issuer_that_is_away_is_worth_retrying() {
    let attempt = |issuer: &str, settings: &str| sign_in(&kubeconfig(&user(issuer, settings)), None);
    let (closed, plain) = (Port::reserve(), Site::start(None, web::mirror));
    let away = format!("https://127.0.0.1:{}", closed.number());
    assert_error(attempt(&away, "refresh-token: r"), Unavailable, "OIDC");
    assert_error(
        attempt(&away, &format!("id-token: {}", unsigned_token(1))),
        NeedsSignIn,
        "no refresh token",
    );
    assert_error(attempt(&plain.url, "refresh-token: r"), NeedsSignIn, "https://");
    assert!(plain.seen().is_empty());
    let untrusted = "refresh-token: r, idp-certificate-authority: ''";
    assert_error(attempt(&issuer(|_| true).url, untrusted), NeedsSignIn, "not signed by");
}
