//! Typed access to a map's fields. Null and empty mean unset, and errors name a key, never a value.

use std::path::{Path, PathBuf};

use keelyard_model::{Error, Result};

use super::MAX_VALUE_BYTES;
use crate::files;
use crate::pem::{self, Pem};
use crate::redact::quoted;
use crate::yaml::{self, Node};

const MAX_ITEMS: usize = 1000;

pub(super) struct Fields<'a> {
    pub node: Node,
    /// What relative paths start from. Pasted text has none.
    pub folder: Option<&'a Path>,
}

impl<'a> Fields<'a> {
    pub fn section(&self, key: &str) -> Result<Option<Fields<'a>>> {
        match self.node.get(key) {
            Node::Null => Ok(None),
            node @ Node::Map(_) => Ok(Some(Fields { node, folder: self.folder })),
            _ => Err(wrong_shape(key, "a set of keys and values")),
        }
    }

    /// A list within an entry.
    pub fn list(&self, key: &str) -> Result<Vec<Fields<'a>>> {
        match self.node.get(key) {
            Node::Null => Ok(vec![]),
            list @ Node::List(_) if list.items().len() <= MAX_ITEMS => Ok(self.items(&list)),
            _ => Err(wrong_shape(key, "a list, of 1,000 items at most")),
        }
    }

    pub fn items(&self, list: &Node) -> Vec<Fields<'a>> {
        list.items().iter().map(|node| Fields { node: node.clone(), folder: self.folder }).collect()
    }

    /// Each key with a map of that key alone, so that reading them all takes no search.
    pub fn each(&self) -> impl Iterator<Item = (&str, Fields<'a>)> {
        let alone = |pair| Fields { node: Node::Map([pair].into()), folder: self.folder };
        self.node.pairs().iter().map(move |pair| (&*pair.0, alone(pair.clone())))
    }

    /// As written, with any outer spaces.
    pub fn exact(&self, key: &str) -> Result<String> {
        scalar(&self.node.get(key), key)
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        Ok(Some(self.exact(key)?.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        self.list(key)?.iter().map(|item| scalar(&item.node, key)).collect()
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        let Some(text) = self.text(key)? else { return Ok(false) };
        yaml::boolean(&text).ok_or_else(|| wrong_shape(key, "true or false"))
    }

    pub fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        let Some(path) = self.text(key)?.map(PathBuf::from) else { return Ok(None) };
        match self.folder {
            _ if path.is_absolute() => Ok(Some(path)),
            Some(folder) => {
                Ok(Some(files::absolute(&folder.join(path)).to_string_lossy().into_owned().into()))
            }
            None => Err(Error::invalid(
                format!("\"{key}\" is a relative path, and this text has no folder for it to start from."),
                "Choose the kubeconfig as a file, write the path in full, or use the output of \
                 \"kubectl config view --raw --flatten\".",
            )),
        }
    }

    /// Refuses a secret that stands in place of its path, since errors quote paths.
    pub fn file(&self, key: &str, content_key: &str) -> Result<Option<PathBuf>> {
        let text = self.exact(key)?;
        if ["-----BEGIN", "LS0tLS1", "eyJ"].iter().any(|start| text.trim_start().starts_with(start)) {
            return Err(Error::invalid(
                format!("\"{key}\" holds a file's content, not its path."),
                format!("Rename it to \"{content_key}\"."),
            ));
        }
        self.path(key)
    }

    /// The pair `key` and `key-data`, of which one at most may be set.
    pub fn file_or_data(&self, key: &str) -> Result<(Option<PathBuf>, Option<Pem>)> {
        let data_key = format!("{key}-data");
        match (self.text(key)?, self.data(&data_key)?) {
            (Some(_), Some(_)) => Err(both_set(key, &data_key)),
            (_, data) => Ok((self.file(key, &data_key)?, data)),
        }
    }

    pub fn data(&self, key: &str) -> Result<Option<Pem>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        refuse_placeholder(&text, key)?;
        if text.contains("-----BEGIN") {
            return Ok(Some(Pem::new(text.as_bytes())));
        }
        let bytes = pem::decode_base64(&text).ok_or_else(|| {
            Error::invalid(format!("\"{key}\" is not valid base64."), "Copy it again; it may be cut short.")
        })?;
        Ok(Some(Pem::new(&bytes)))
    }
}

fn scalar(node: &Node, key: &str) -> Result<String> {
    match node {
        Node::List(_) | Node::Map(_) => Err(wrong_shape(key, "text")),
        _ if node.text().len() > MAX_VALUE_BYTES => Err(files::too_large(&quoted(key), MAX_VALUE_BYTES)),
        _ => Ok(node.text().to_owned()),
    }
}

/// A token that can go in a header.
pub(crate) fn checked_token(token: &str, key: &str) -> Result<String> {
    let token = token.trim();
    refuse_placeholder(token, key)?;
    if token.is_empty() || token.contains(char::is_control) {
        return Err(Error::invalid(
            format!("The token in \"{key}\" is empty, or has a line break or a control character in it."),
            "Copy it again, as one line.",
        ));
    }
    Ok(token.to_owned())
}

fn refuse_placeholder(text: &str, key: &str) -> Result<()> {
    if matches!(text, "REDACTED" | "DATA+OMITTED") {
        return Err(Error::invalid(
            format!("\"{key}\" holds only the placeholder that \"kubectl config view\" prints."),
            "Use the output of \"kubectl config view --raw\".",
        ));
    }
    Ok(())
}

pub(super) fn wrong_shape(key: &str, wanted: &str) -> Error {
    Error::invalid(format!("{} must be {wanted}.", quoted(key)), "Check its value and its indentation.")
}

pub(super) fn both_set(one: &str, other: &str) -> Error {
    Error::invalid(format!("Both \"{one}\" and \"{other}\" are set."), "Remove one of the two.")
}

pub(super) fn missing(key: &str, because: &str) -> Error {
    Error::invalid(format!("\"{key}\" is missing, {because}."), "Add it, or copy the whole kubeconfig again.")
}
