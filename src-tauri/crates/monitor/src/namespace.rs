//! Namespace names, and creating a namespace.

use http::header;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, NamespaceOutcome, Result, text};
use serde_json::{Value, json};

use crate::read::JSON;

const MAX_NAME_LENGTH: usize = 63;

/// `namespaces/NAME`, for a valid name only.
pub fn segment(name: &str) -> Result<String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let fault = if name.is_empty() {
        "it is empty".into()
    } else if let Some(stray) = name.chars().find(|c| !allowed(*c)) {
        format!("it has the character {stray:?}")
    } else if name.len() > MAX_NAME_LENGTH {
        format!("it is over {MAX_NAME_LENGTH} characters long")
    } else if name.starts_with('-') || name.ends_with('-') {
        "it starts or ends with a hyphen".into()
    } else {
        return Ok(format!("namespaces/{name}"));
    };
    let start: String = name.chars().take(MAX_NAME_LENGTH + 1).collect();
    Err(Error::invalid(
        format!("\"{}\" cannot be a namespace's name: {fault}.", text::one_line(&start)),
        "Use up to 63 lower-case letters, digits and inner hyphens, as in team-a.",
    ))
}

/// Spaces around the name are ignored.
pub async fn create_namespace(connection: &Connection, name: &str) -> Result<NamespaceOutcome> {
    let name = name.trim();
    let path = format!("/api/v1/{}", segment(name).map_err(|error| error.at("name"))?);
    let manifest = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let refusal = match connection.send(post("/api/v1/namespaces", &manifest)?).await {
        Ok(_) => return Ok(NamespaceOutcome::Created),
        Err(error) if matches!(error.code, ErrorCode::Conflict | ErrorCode::Forbidden) => error,
        Err(error) => return Err(error),
    };
    // Rights are checked before existence, so a refused namespace may be there all the same.
    match connection.get::<Value>(&path).await {
        Ok(existing) if existing["status"]["phase"] == "Terminating" => Err(Error::conflict(
            format!("The namespace \"{name}\" exists, but is being deleted."),
            "Wait until it is gone, then create it again.",
        )),
        Ok(_) => Ok(NamespaceOutcome::AlreadyExists),
        Err(_) if refusal.code == ErrorCode::Conflict => Ok(NamespaceOutcome::AlreadyExists),
        Err(_) if lacks_permission(connection).await.unwrap_or(false) => Err(Error::new(
            ErrorCode::Forbidden,
            format!("Creating \"{name}\" needs the permission to create namespaces, which you do not have."),
            "Ask an administrator for a ClusterRole with the verb \"create\" on the resource \"namespaces\".",
        )),
        Err(_) => Err(refusal),
    }
}

/// Admission policies refuse with the same status as a missing permission, and have their own reason.
async fn lacks_permission(connection: &Connection) -> Result<bool> {
    let review = json!({
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectAccessReview",
        "spec": {"resourceAttributes": {"verb": "create", "resource": "namespaces"}},
    });
    let request = post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", &review)?;
    let answer: Value = connection.send(request).await?.json().await?;
    Ok(answer["status"]["allowed"] != true)
}

fn post(path: &str, body: &Value) -> Result<http::Request<Vec<u8>>> {
    let request = http::Request::post(path).header(header::CONTENT_TYPE, JSON).header(header::ACCEPT, JSON);
    request.body(body.to_string().into_bytes()).map_err(Error::internal)
}
