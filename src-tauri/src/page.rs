//! The shell's own line to the page, and what the page last said of itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use keelyard_ipc::DesktopEvent;
use tauri::ipc::Channel;

#[derive(Default)]
pub struct Page {
    channel: Mutex<Option<Channel<DesktopEvent>>>,
    has_unsaved: AtomicBool,
}

impl Page {
    pub fn connect(&self, channel: Channel<DesktopEvent>) {
        *self.channel.lock().unwrap_or_else(PoisonError::into_inner) = Some(channel);
    }

    /// The page may be loading or hung, and never hear it.
    pub fn tell(&self, event: DesktopEvent) {
        let channel = self.channel.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(channel) = channel {
            let _ = channel.send(event);
        }
    }

    pub fn has_unsaved(&self) -> bool {
        self.has_unsaved.load(Ordering::Relaxed)
    }

    pub fn set_unsaved(&self, has_unsaved: bool) {
        self.has_unsaved.store(has_unsaved, Ordering::Relaxed);
    }
}
