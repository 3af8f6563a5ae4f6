//! Kubernetes's token controller: it fills service-account token Secrets, and ends them with their account.

use std::io::Result;
use std::sync::Arc;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P384_SHA384_FIXED_SIGNING, EcdsaKeyPair};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::kind::{Kind, annotation, name, uid};
use super::space::Pass;
use super::webhooks::is_name;

const ACCOUNT_NAME: &str = "kubernetes.io/service-account.name";
const ACCOUNT_UID: &str = "kubernetes.io/service-account.uid";

impl Pass<'_> {
    pub fn fill_tokens(&mut self) -> Result<()> {
        for secret in self.all(Kind::Secret) {
            if secret["type"] != "kubernetes.io/service-account-token" {
                continue;
            }
            match self.account_of(&secret)? {
                None => self.delete(Kind::Secret, &secret)?,
                Some(account) if secret["data"]["token"].is_null() => self.fill_token(&secret, &account)?,
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn account_of(&mut self, secret: &Value) -> Result<Option<Arc<Value>>> {
        let (name, wanted) = (annotation(secret, ACCOUNT_NAME), annotation(secret, ACCOUNT_UID));
        let is_it = |account: &Arc<Value>| wanted.is_empty() || uid(account) == wanted;
        match self.find(Kind::Account, name).filter(is_it) {
            None if is_name(name) => Ok(self.reread(Kind::Account, name)?.filter(is_it)),
            known => Ok(known),
        }
    }

    fn fill_token(&mut self, secret: &Value, account: &Value) -> Result<()> {
        let (namespace, plane) = (self.space.name.as_str(), &self.core.plane);
        let claims = json!({
            "iss": "kubernetes/serviceaccount",
            "sub": format!("system:serviceaccount:{namespace}:{}", name(account)),
            "kubernetes.io/serviceaccount/namespace": namespace,
            "kubernetes.io/serviceaccount/secret.name": name(secret),
            "kubernetes.io/serviceaccount/service-account.name": name(account),
            "kubernetes.io/serviceaccount/service-account.uid": uid(account),
        });
        let token = sign(&claims, plane.accounts_key_der());
        let [token, ca, namespace] = [&token, plane.ca_pem(), namespace].map(|it| BASE64_STANDARD.encode(it));
        let data = json!({"token": token, "ca.crt": ca, "namespace": namespace});
        let patch = json!({"metadata": {"annotations": {ACCOUNT_UID: uid(account)}}, "data": data});
        self.ensure(Kind::Secret, secret, patch)
    }
}

fn sign(claims: &Value, key: &[u8]) -> String {
    let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P384_SHA384_FIXED_SIGNING, key).expect("a P-384 key");
    let parts =
        [&json!({"alg": "ES384"}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    let signed = parts.join(".");
    let signature = key.sign(&SystemRandom::new(), signed.as_bytes()).expect("sign a token");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}
