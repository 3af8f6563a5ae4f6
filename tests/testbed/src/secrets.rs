//! Searches files for secrets, in the encodings that a leak is likely to have.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};

/// Shorter secrets would turn up by chance.
const SHORTEST_SECRET: usize = 6;

struct Needle {
    secret: usize,
    form: String,
    bytes: Vec<u8>,
}

/// Panics if any file under `folder` holds one of the secrets: raw, in base64 at any alignment, in hex, in
/// UTF-16 or as a list of numbers, on one line or wrapped. A PEM secret is also sought as its body and as DER.
///
/// A folder with no files, or an empty list of secrets, panics too: such a check could never fail.
#[track_caller]
pub fn assert_no_secret_in(folder: &Path, secrets: &[&str]) {
    assert!(!secrets.is_empty(), "no secrets to search for");
    let mut by_prefix: Vec<Vec<Needle>> = (0..=u16::MAX).map(|_| Vec::new()).collect();
    for (index, secret) in secrets.iter().enumerate() {
        assert!(secret.trim().len() >= SHORTEST_SECRET, "secret {index} is too short to search for");
        for (shape, plain) in shapes(secret.trim()) {
            for (encoding, bytes) in encodings(&plain) {
                let form = format!("{shape}, {encoding}");
                by_prefix[prefix(&bytes, 0)].push(Needle { secret: index, form, bytes });
            }
        }
    }

    let files = files_under(folder);
    assert!(!files.is_empty(), "no files to search in {}", folder.display());
    for file in files {
        let content = match fs::read(&file) {
            Ok(content) => content,
            // A running program may drop a journal or a temporary file meanwhile.
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => panic!("read {}: {error}", file.display()),
        };
        let search = |content: &[u8]| search(&by_prefix, content);
        if let Some(needle) = search(&content).or_else(|| search(&unwrapped(content))) {
            panic!("{} holds secret {} ({})", file.display(), needle.secret, needle.form);
        }
    }
}

// These three use bare loops and indexing: tests are not optimised, and a log of etcd alone is 64 MB.

#[inline(always)]
fn prefix(bytes: &[u8], start: usize) -> usize {
    (bytes[start] as usize) << 8 | bytes[start + 1] as usize
}

fn search<'a>(by_prefix: &'a [Vec<Needle>], content: &[u8]) -> Option<&'a Needle> {
    let in_use: Vec<bool> = by_prefix.iter().map(|needles| !needles.is_empty()).collect();
    let (in_use, length) = (in_use.as_slice(), content.len());
    let mut start = 0;
    while start + 1 < length {
        let prefix = prefix(content, start);
        if in_use[prefix]
            && let Some(needle) =
                by_prefix[prefix].iter().find(|one| content[start..].starts_with(&one.bytes))
        {
            return Some(needle);
        }
        start += 1;
    }
    None
}

fn unwrapped(mut content: Vec<u8>) -> Vec<u8> {
    let (mut read, mut kept, length) = (0, 0, content.len());
    let bytes = content.as_mut_slice();
    while read < length {
        if !matches!(bytes[read], b' ' | b'\t' | b'\r' | b'\n') {
            bytes[kept] = bytes[read];
            kept += 1;
        }
        read += 1;
    }
    content.truncate(kept);
    content
}

fn shapes(secret: &str) -> Vec<(&'static str, Vec<u8>)> {
    let mut shapes = vec![("as given", secret.as_bytes().to_vec())];
    for block in secret.split("-----BEGIN ").skip(1) {
        let lines: Vec<_> =
            block.lines().skip(1).map(str::trim).take_while(|line| !line.starts_with("-----")).collect();
        // Line by line, so that it makes no difference how a leak escapes the line ends.
        let long_lines = lines.iter().filter(|line| line.len() >= 40);
        shapes.extend(long_lines.map(|line| ("a line of its PEM body", line.as_bytes().to_vec())));
        let der = BASE64_STANDARD.decode(lines.concat()).ok().filter(|der| der.len() >= SHORTEST_SECRET);
        shapes.extend(der.map(|der| ("DER", der)));
    }
    shapes
}

fn encodings(plain: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let numbers: Vec<_> = plain.iter().map(u8::to_string).collect();
    let mut forms = vec![
        ("raw", plain.to_vec()),
        ("hex", hex::encode(plain).into_bytes()),
        ("hex", hex::encode_upper(plain).into_bytes()),
        ("list of numbers", numbers.join(",").into_bytes()),
    ];
    if let Ok(text) = str::from_utf8(plain) {
        forms.push(("UTF-16", text.encode_utf16().flat_map(u16::to_le_bytes).collect()));
        forms.push(("UTF-16", text.encode_utf16().flat_map(u16::to_be_bytes).collect()));
    }
    for engine in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
        for offset in 0..3_usize {
            // Keep only the characters whose six bits all come from the secret.
            let encoded = engine.encode([&[0; 2][..offset], plain].concat());
            let own = (offset * 8).div_ceil(6)..(offset + plain.len()) * 8 / 6;
            forms.push(("base64", encoded.as_bytes()[own].to_vec()));
        }
    }
    forms
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("list {}: {error}", folder.display()));
    let mut files = Vec::new();
    for entry in entries.flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path()));
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files
}
