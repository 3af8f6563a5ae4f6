//! Random ids. They, not names, say which thing is meant.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Error;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn random() -> Self {
                Self(uuid::Uuid::new_v4().simple().to_string())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        // Ids become file names and cloud labels, so no other text may pass for one.
        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self, Error> {
                if text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
                    Ok(Self(text))
                } else {
                    Err(Error::invalid("That is not a Keelyard id.", "An id is 32 hexadecimal digits."))
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(
    /// Also the ownership mark on everything that is created for the cluster.
    ClusterId
);
id!(AccountId);
id!(OperationId);
id!(ImportId);
id!(TerminalId);
id!(
    /// Also the ownership mark on everything that is created for a scoped credential.
    GuestId
);
id!(TableId);
id!(LogId);
id!(ForwardId);
