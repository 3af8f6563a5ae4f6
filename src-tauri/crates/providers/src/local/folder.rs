//! A cluster's folder: `cluster.json`, `pki/`, `etcd/` and a log for each program. Only its owner can enter it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use keelyard_model::{Error, ErrorCode, Result, text};
use serde::{Deserialize, Serialize};

use super::pki;
use super::platform::{create_private_file, create_private_folder};
use super::programs::{Program, Programs};

const RECORD: &str = "cluster.json";
const PKI: &str = "pki";

/// What must stay the same from one start to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub api_port: u16,
    /// Whether the vault holds a kubeconfig for this port and these certificates.
    pub handed_over: bool,
    pub programs: Option<Programs>,
}

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: &Path) -> Result<Self> {
        path::absolute(path).map(Self).map_err(|error| failed("find", path, &error))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn exists(&self) -> Result<bool> {
        self.0.try_exists().map_err(|error| failed("read", &self.0, &error))
    }

    pub fn create(&self) -> Result<()> {
        create_private_folder(&self.0).map_err(|error| failed("create", &self.0, &error))
    }

    pub fn remove(&self) -> Result<()> {
        remove_folder(&self.0).map_err(|error| failed("remove", &self.0, &error))
    }

    /// `None` until the folder has its record and all its certificates. Preparing it again mends either.
    pub fn record(&self) -> Option<Record> {
        self.last_record().filter(|_| self.has_pki())
    }

    pub fn last_record(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.0.join(RECORD)).ok()?).ok()
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        let content = serde_json::to_vec_pretty(record).map_err(Error::internal)?;
        let (draft, path) = (self.0.join("cluster.json.new"), self.0.join(RECORD));
        write_private(&draft, &content)
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(|error| failed("write", &path, &error))
    }

    pub fn has_pki(&self) -> bool {
        pki::FILES.iter().all(|file| self.pki(file).is_file())
    }

    /// The whole set appears at once, so two sets are never mixed.
    pub fn replace_pki(&self) -> Result<()> {
        let files = pki::generate()?;
        let (draft, path) = (self.0.join("pki.new"), self.0.join(PKI));
        let replace = || {
            create_private_folder(&draft)?;
            for (name, content) in &files {
                write_private(&draft.join(name), content.expose().as_bytes())?;
            }
            remove_folder(&path)?;
            fs::rename(&draft, &path)
        };
        replace().map_err(|error| failed("write", &path, &error))
    }

    pub fn pki(&self, file: &str) -> PathBuf {
        self.0.join(PKI).join(file)
    }

    pub fn read_pki(&self, file: &str) -> Result<String> {
        let path = self.pki(file);
        fs::read_to_string(&path).map_err(|error| failed("read", &path, &error))
    }

    pub fn damaged_pki(&self) -> Error {
        Error::new(
            ErrorCode::Storage,
            format!("The certificates in {} are damaged.", self.0.join(PKI).display()),
            "Delete that folder, then start the cluster: it gets new ones and keeps its data.",
        )
    }

    pub fn etcd_data(&self) -> PathBuf {
        self.0.join("etcd")
    }

    pub fn log(&self, program: Program) -> PathBuf {
        self.0.join(format!("{program}.log"))
    }

    /// An empty log, for a new run of the program.
    pub fn create_log(&self, program: Program) -> Result<File> {
        let path = self.log(program);
        create_private_file(&path).map_err(|error| failed("write", &path, &error))
    }

    /// The last lines of a program's log, safe to show.
    pub fn log_tail(&self, program: Program) -> String {
        let mut bytes = Vec::new();
        // A log that cannot be read must not hide the failure that it was to explain.
        let _ = File::open(self.log(program)).and_then(|mut log| {
            log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(16_384)))?;
            log.read_to_end(&mut bytes)
        });
        let end = String::from_utf8_lossy(&bytes);
        let lines = end.lines().rev().filter(|line| !line.trim().is_empty()).take(8);
        let mut lines: Vec<String> =
            lines.map(|line| text::one_line(line).chars().take(400).collect()).collect();
        lines.reverse();
        lines.join("\n")
    }
}

fn failed(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::io(format!("{verb} {}", path.display()), error)
}

fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = create_private_file(path)?;
    file.write_all(content)?;
    file.sync_all()
}

fn remove_folder(path: &Path) -> io::Result<()> {
    fs::remove_dir_all(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
