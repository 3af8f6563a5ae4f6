//! Kubeconfigs whose client certificate ends at a set time.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use keelyard_testbed::{Authority, kubeconfig_text};

#[derive(Clone, Debug)]
pub struct Kubeconfig {
    /// YAML, with everything inline.
    pub text: String,
    /// The certificate's end, in whole seconds.
    pub expires: Timestamp,
}

impl Kubeconfig {
    pub(super) fn mint(
        context: &str,
        address: &str,
        server_ca: &str,
        clients: &Authority,
        lifetime: Duration,
    ) -> Self {
        let expires = Timestamp::from_second((Timestamp::now() + lifetime).as_second()).expect("a near time");
        let (cert, key) = clients.admin_until("cloud-admin", expires.into());
        let [cert, key] = [cert, key].map(|pem| BASE64_STANDARD.encode(pem));
        let user = [("client-certificate-data", &*cert), ("client-key-data", &*key)];
        Self { text: kubeconfig_text(context, address, server_ca, &user), expires }
    }
}
