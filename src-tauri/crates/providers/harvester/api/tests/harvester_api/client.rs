//! Reads, writes and the classes of their errors.

use futures::future::try_join_all;
use http::StatusCode;
use keelyard_clouds::harvester::User;
use keelyard_harvester_api::kinds::{CONFIG_MAP, SECRET, VM};
use keelyard_harvester_api::{Client, Propagation};
use keelyard_model::ErrorCode;
use serde_json::{Value, json};

use crate::support::{HOST, PROXY, account, admin, refusal, tampered};

#[tokio::test]
async fn an_object_is_written_strictly_and_deleted_only_by_its_uid() {
    let place = "objects";
    HOST.add_namespace(place);
    let api = Client::default().api(&account(&PROXY.kubeconfig(User::Admin))).unwrap();
    let object = json!({"metadata": {"name": "one"}, "data": {"a": "1"}});

    api.rehearse(CONFIG_MAP, place, &object).await.unwrap();
    assert_eq!(api.get(CONFIG_MAP, place, "one").await.unwrap(), None);
    let first = api.create(CONFIG_MAP, place, &object).await.unwrap();
    assert_eq!(api.create(CONFIG_MAP, place, &object).await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(api.create(CONFIG_MAP, "nowhere", &object).await.unwrap_err().code, ErrorCode::NotFound);
    let misspelt = api.patch(CONFIG_MAP, place, "one", &json!({"dta": {}})).await.unwrap_err();
    assert_eq!(misspelt.code, ErrorCode::Invalid);
    assert!(misspelt.message.contains("dta"), "{misspelt}");
    let patched = api.patch(CONFIG_MAP, place, "one", &json!({"data": {"b": "2"}})).await.unwrap();
    assert_eq!(patched["data"], json!({"a": "1", "b": "2"}));
    assert_eq!(api.update(CONFIG_MAP, place, "one", &first).await.unwrap_err().code, ErrorCode::Conflict);

    assert_eq!(api.get(CONFIG_MAP, place, "one?limit=1").await.unwrap(), None);
    for (namespace, name) in [(place, ""), (place, ".."), (place, "a/../one"), ("", "one")] {
        assert_eq!(api.get(CONFIG_MAP, namespace, name).await.unwrap_err().code, ErrorCode::Invalid);
    }

    let delete = |uid| api.delete(CONFIG_MAP, place, "one", uid, Propagation::Background);
    assert_eq!(delete("another").await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(delete("").await.unwrap_err().code, ErrorCode::Conflict);
    let uid = first["metadata"]["uid"].as_str().unwrap();
    delete(uid).await.unwrap();
    assert_eq!(api.get(CONFIG_MAP, place, "one").await.unwrap(), None);
    delete(uid).await.unwrap();
}

#[tokio::test]
async fn a_list_has_every_page_of_what_its_selector_picks() {
    HOST.add_namespace("pages");
    let api = &Client::default().api(&admin()).unwrap();
    let writers = (0..2).map(|writer| async move {
        for number in 0..130 {
            let labels = json!({"example.com/kept": if number == 0 { "no" } else { "yes" }});
            let object = json!({"metadata": {"name": format!("map-{writer}-{number}"), "labels": labels}});
            api.create(CONFIG_MAP, "pages", &object).await?;
        }
        keelyard_model::Result::<()>::Ok(())
    });
    try_join_all(writers).await.unwrap();

    assert_eq!(api.list(CONFIG_MAP, "pages", "example.com/kept in (yes, maybe)").await.unwrap().len(), 258);
    assert_eq!(api.list(CONFIG_MAP, "", "example.com/kept=no").await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_proxys_404_is_never_read_as_gone() {
    let lost = PROXY.kubeconfig(User::Admin).replace("c-m-test", "c-m-lost");
    let status = |details| json!({"kind": "Status", "reason": "NotFound", "details": details});
    let answering = |code: StatusCode, body: Value| tampered(move |_, _| Some(Ok((code, body.clone()))));
    for client in [
        Client::default(),
        answering(StatusCode::NOT_FOUND, Value::Null),
        answering(StatusCode::NOT_FOUND, status(json!({}))),
        answering(StatusCode::NOT_FOUND, status(json!({"kind": "clusters", "name": "demo"}))),
    ] {
        let api = client.api(&account(&lost)).unwrap();
        assert!(api.get(VM, "vms", "demo").await.is_err());
        assert!(api.list(VM, "vms", "").await.is_err());
        assert!(api.delete(VM, "vms", "demo", "uid", Propagation::Foreground).await.is_err());
    }
    let api = answering(StatusCode::OK, json!({"metadata": {}})).api(&admin()).unwrap();
    assert_eq!(api.list(VM, "vms", "").await.unwrap_err().code, ErrorCode::Unavailable);
}

#[tokio::test]
async fn refusals_are_classed() {
    for (status, said, class) in [
        (401, "Unauthorized", ErrorCode::Unauthorized),
        (403, "cannot create resource in the namespace \"quota\"", ErrorCode::Forbidden),
        (403, "is forbidden: exceeded quota: default, requested: secrets=1", ErrorCode::Quota),
        (
            422,
            "admission webhook denied the request: insufficient resources due to resource quota",
            ErrorCode::Quota,
        ),
        (500, "admission webhook \"validator.harvesterhci.io\" denied the request: no", ErrorCode::Invalid),
        (500, "failed calling webhook", ErrorCode::Unavailable),
        (429, "too many requests", ErrorCode::Unavailable),
        (504, "the request did not complete", ErrorCode::TimedOut),
    ] {
        let api = tampered(move |_, _| Some(refusal(status, said))).api(&admin()).unwrap();
        let error = api.create(SECRET, "vms", &json!({"metadata": {"name": "demo"}})).await.unwrap_err();
        assert_eq!(error.code, class, "{error}");
        assert!(error.message.contains(said) && error.message.contains("Secret vms/demo"), "{error}");
        let own_words = keelyard_model::text::without_quote(&error.message);
        assert!(said.is_empty() || own_words.len() + said.len() < error.message.len(), "{error}");
    }
}

#[tokio::test]
async fn a_refusal_does_not_echo_the_token() {
    let api = Client::default().api(&admin()).unwrap();
    let token = HOST.token(User::Admin);
    let object = json!({"metadata": {"name": "echo", "labels": {"a": format!("{token} !")}}});
    let error = api.create(CONFIG_MAP, "vms", &object).await.unwrap_err();
    assert!(error.message.contains("Invalid value") && !error.message.contains(token), "{error}");
}
