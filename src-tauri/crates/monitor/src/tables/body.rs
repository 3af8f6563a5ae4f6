//! JSON read piece by piece as it arrives, so that a long answer is never in memory whole.

use std::time::Duration;

use keelyard_access::Response;
use keelyard_model::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::read::{self, MAX_VALUE_BYTES};

const SILENCE: Duration = Duration::from_secs(15);

pub struct Body {
    response: Response,
    buffer: Vec<u8>,
    at: usize,
}

/// The value at the start of `bytes` and its length, if all of it is there.
pub fn leading<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    let value = values.next()?.ok()?;
    // Something always follows, and until it does, a number may go on.
    (values.byte_offset() < bytes.len()).then(|| (value, values.byte_offset()))
}

impl Body {
    pub fn new(response: Response) -> Self {
        Self { response, buffer: Vec::new(), at: 0 }
    }

    /// Passes over `sign` if it is next.
    pub async fn skip(&mut self, sign: u8) -> Result<bool> {
        loop {
            match self.buffer.get(self.at) {
                Some(next) if next.is_ascii_whitespace() => self.at += 1,
                Some(next) => {
                    self.at += usize::from(*next == sign);
                    return Ok(*next == sign);
                }
                None => self.read_more().await?,
            }
        }
    }

    pub async fn expect(&mut self, sign: u8) -> Result<()> {
        if self.skip(sign).await? { Ok(()) } else { Err(read::unexpected("a list cannot be read")) }
    }

    pub async fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.take(|bytes| leading(bytes)).await
    }

    /// `parse` is as [`leading`], and may borrow from the bytes while it runs.
    pub async fn take<T>(&mut self, mut parse: impl FnMut(&[u8]) -> Option<(T, usize)>) -> Result<T> {
        loop {
            if let Some((value, length)) = parse(&self.buffer[self.at..]) {
                self.at += length;
                return Ok(value);
            }
            self.read_more().await?;
        }
    }

    /// A connection is used again only if its answer was read to the end.
    pub async fn finish(mut self) {
        let rest = async {
            while self.response.chunk().await?.is_some() {}
            Ok(())
        };
        let _ = read::within(Duration::from_secs(1), rest).await;
    }

    /// Doubles what is unread, so that a long value is not parsed over and over.
    async fn read_more(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let had = self.buffer.len();
        while self.buffer.len() <= had * 2 && self.buffer.len() < MAX_VALUE_BYTES {
            let Some(chunk) = read::within(SILENCE, self.response.chunk()).await? else { break };
            self.buffer.extend_from_slice(&chunk);
        }
        if self.buffer.len() > had { Ok(()) } else { Err(read::unexpected("a list cannot be read")) }
    }
}
