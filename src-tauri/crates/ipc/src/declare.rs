//! The macro behind the command list.

macro_rules! commands {
    ($($subject:ident {
        $($(#[doc = $doc:literal])* $name:ident($($arg:ident: $type:ty),*) -> $reply:ty;)*
    })*) => {
        #[derive(serde::Deserialize)]
        #[serde(tag = "command", content = "args")]
        #[allow(non_camel_case_types)]
        pub enum Request {
            $($($name { $($arg: $type),* },)*)*
        }

        $(
            // A command takes its arguments by name.
            #[allow(clippy::too_many_arguments)]
            pub trait $subject: Sync {
                $(
                    $(#[doc = $doc])*
                    fn $name(&self, $($arg: $type),*) -> impl Future<Output = Result<$reply>> + Send;
                )*
            }
        )*

        /// The commands of every subject.
        pub trait Commands: Sync $(+ $subject)* {}

        pub async fn dispatch(handler: &impl Commands, request: Request) -> Result<serde_json::Value> {
            match request {
                $($(Request::$name { $($arg),* } => {
                    // Boxed, so that this future is not as large as the largest command's.
                    serde_json::to_value(Box::pin(handler.$name($($arg),*)).await?).map_err(Error::internal)
                })*)*
            }
        }

        pub(crate) fn describe(writer: &mut crate::typescript::Writer) {
            $($(
                let args = [$((stringify!($arg), writer.name_of::<$type>())),*];
                let reply = writer.name_of::<$reply>();
                writer.command(stringify!($name), &[$($doc),*], &args, &reply);
            )*)*
        }
    };
}

pub(crate) use commands;
