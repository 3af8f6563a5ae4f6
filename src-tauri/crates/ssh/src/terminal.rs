//! An interactive shell, as two queues.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, TerminalInput, TerminalSize};
use russh::{ChannelMsg, ChannelReadHalf};
use tokio::sync::mpsc;

use crate::Session;
use crate::session::Writer;

const OPEN_DEADLINE: Duration = Duration::from_secs(20);
const QUEUE_LENGTH: usize = 64;

pub(crate) async fn open(
    session: Session,
    size: TerminalSize,
) -> Result<(mpsc::Sender<TerminalInput>, mpsc::Receiver<Vec<u8>>)> {
    let start = async {
        let (mut reader, writer) = session.channel().await?;
        let (columns, rows) = (size.columns.into(), size.rows.into());
        let asked = writer.0.request_pty(true, "xterm-256color", columns, rows, 0, 0, &[]).await;
        asked.map_err(|_| session.lost())?;
        granted(&session, &mut reader).await?;
        writer.0.request_shell(true).await.map_err(|_| session.lost())?;
        Ok((reader, writer))
    };
    let (reader, writer) = session.within(OPEN_DEADLINE, start).await?;
    let (input, typed) = mpsc::channel(QUEUE_LENGTH);
    let (shown, output) = mpsc::channel(QUEUE_LENGTH);
    tokio::spawn(async move {
        tokio::select! {
            () = pass_input(typed, writer) => {}
            () = pass_output(reader, shown) => {}
        }
        drop(session);
    });
    Ok((input, output))
}

async fn granted(session: &Session, reader: &mut ChannelReadHalf) -> Result<()> {
    loop {
        match reader.wait().await.ok_or_else(|| session.lost())? {
            ChannelMsg::Success => return Ok(()),
            ChannelMsg::Failure => {
                let message = format!("{} does not give {} a terminal.", session.link.place, session.user);
                let action = "Check PermitTTY in its sshd_config, and the key's options.";
                return Err(Error::new(ErrorCode::Forbidden, message, action));
            }
            _ => {}
        }
    }
}

async fn pass_input(mut typed: mpsc::Receiver<TerminalInput>, writer: Writer) {
    while let Some(input) = typed.recv().await {
        // After a failure the output side ends by itself, once it has passed on all that came.
        _ = match input {
            TerminalInput::Keys(keys) => writer.0.data_bytes(keys).await,
            TerminalInput::Resize(size) => {
                writer.0.window_change(size.columns.into(), size.rows.into(), 0, 0).await
            }
        };
    }
}

async fn pass_output(mut reader: ChannelReadHalf, shown: mpsc::Sender<Vec<u8>>) {
    while let Some(message) = reader.wait().await {
        let data = match message {
            ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. } => data,
            ChannelMsg::Close | ChannelMsg::Failure => return,
            _ => continue,
        };
        if shown.send(data.to_vec()).await.is_err() {
            return;
        }
    }
}
