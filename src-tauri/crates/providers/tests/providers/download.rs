//! The download, from a server on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use flate2::{Compression, write::GzEncoder};
use keelyard_model::{ErrorCode, Progress, Result};
use keelyard_operations::Goal;
use keelyard_providers::local::{Download, Sources};
use keelyard_testbed::{Scratch, tools};
use sha2::{Digest, Sha512};
use tar::EntryType;

use crate::cluster::{Cluster, ids, mode};

fn archive(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        // Written raw, as the library refuses to write the odd paths that it may have to read.
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(*kind);
        let content = if kind.is_file() {
            content.as_bytes()
        } else {
            header.set_link_name(content).map(|()| &[][..]).unwrap()
        };
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// Laid out as an envtest release. Its programs are scripts that run the real ones.
fn release() -> Vec<u8> {
    let [etcd, server, kubectl] = ["etcd", "kube-apiserver", "kubectl"]
        .map(|name| format!("#!/bin/sh\nexec '{}' \"$@\"\n", tools().join(name).display()));
    archive(&[
        ("controller-tools/envtest/kube-apiserver", EntryType::Regular, &server),
        ("controller-tools/envtest/etcd", EntryType::Regular, &etcd),
        ("controller-tools/envtest/kubectl", EntryType::Regular, &kubectl),
    ])
}

fn reply(length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n").as_bytes(), body].concat()
}

/// Answers every request with `reply`, and counts them. The download expects the checksum of `expected`.
fn serve(reply: Vec<u8>, hangs_up: bool, expected: &[u8]) -> (Download, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let download = Download {
        version: "v1.34.1".into(),
        url: format!("http://{}/programs.tar.gz", listener.local_addr().unwrap()),
        sha512: hex::encode(Sha512::digest(expected)),
        rough_megabytes: 7,
        max_bytes: 10_000,
        stall_limit: Duration::from_secs(if hangs_up { 60 } else { 1 }),
    };
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counter.fetch_add(1, Ordering::SeqCst);
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(&reply);
            if !hangs_up {
                let _ = stream.read(&mut [0]);
            }
        }
    });
    (download, requests)
}

fn serve_whole(archive: &[u8]) -> (Download, Arc<AtomicUsize>) {
    serve(reply(archive.len(), archive), true, archive)
}

fn install(download: &Download, folder: &Path) -> Result<()> {
    tokio::runtime::Runtime::new().unwrap().block_on(download.install(folder, &|_| ()))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_fails(download: &Download, code: ErrorCode, words: &str) {
    let folder = Scratch::create();
    let error = install(download, folder.path()).unwrap_err();
    assert!(error.code == code && error.message.contains(words), "{error:?}");
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
fn a_cluster_asks_first_then_downloads_once_and_runs() {
    let (archive, cache) = (release(), Scratch::create());
    let (download, requests) = serve_whole(&archive);
    let url = download.url.clone();
    let sources =
        Sources { cache: Some(cache.path().join("new")), download: Some(download), ..Sources::default() };
    let mut cluster = Cluster::new(sources.clone());

    cluster.agrees = false;
    assert_eq!(cluster.reach(&Goal::Apply).unwrap_err().code, ErrorCode::Cancelled);
    let question = cluster.questions.lock().unwrap().pop().unwrap().text;
    assert!(["kube-apiserver", &url, "7 MB"].iter().all(|part| question.contains(part)), "{question}");
    assert_eq!(requests.load(Ordering::SeqCst), 0);
    cluster.assert_gone();

    cluster.agrees = true;
    assert_eq!(ids(&cluster.reach(&Goal::Apply).unwrap())[0], "download");
    assert_eq!((requests.load(Ordering::SeqCst), cluster.questions.lock().unwrap().len()), (1, 1));
    let size = archive.len() as u64;
    assert_eq!(cluster.reports.lock().unwrap().last(), Some(&Progress { done: size, total: Some(size) }));
    assert_eq!(cluster.kubectl("get --raw=/readyz"), "ok");
    assert_eq!(ids(&Cluster::new(sources).plan(&Goal::Apply).unwrap())[0], "prepare");
}

#[test]
fn only_the_programs_are_unpacked_and_other_files_stay() {
    let outer = Scratch::create();
    let folder = outer.path().join("bin");
    fs::create_dir(&folder).unwrap();
    outer.write("bin/mine", "");
    let odd = archive(&[
        ("../stray", EntryType::Regular, "x"),
        ("kubectl", EntryType::Symlink, "../stray"),
        ("../../etcd", EntryType::Regular, "first"),
        ("a/kube-apiserver", EntryType::Regular, "second"),
    ]);
    install(&serve_whole(&odd).0, &folder).unwrap();
    assert_eq!(names_in(outer.path()), ["bin"]);
    assert_eq!(names_in(&folder), ["etcd", "kube-apiserver", "mine"]);
    assert_eq!(
        (fs::read(folder.join("etcd")).unwrap(), mode(&folder.join("etcd"))),
        (b"first".into(), 0o755)
    );
}

#[test]
fn a_wrong_checksum_installs_nothing() {
    let archive = release();
    assert_fails(&serve(reply(archive.len(), &archive), true, b"other").0, ErrorCode::Untrusted, "checksum");
}

#[test]
fn a_stalled_or_broken_transfer_installs_nothing() {
    let archive = release();
    let half = reply(archive.len(), &archive[..archive.len() / 2]);
    assert_fails(&serve(Vec::new(), false, &archive).0, ErrorCode::TimedOut, "stopped answering");
    assert_fails(&serve(half.clone(), false, &archive).0, ErrorCode::TimedOut, "stopped answering");
    assert_fails(&serve(half, true, &archive).0, ErrorCode::Unavailable, "broke off");
}

#[test]
fn an_error_status_is_named() {
    for (status, code) in [("404", ErrorCode::NotFound), ("503", ErrorCode::Unavailable)] {
        assert_fails(&serve(format!("HTTP/1.1 {status} No\r\n\r\n").into(), true, b"").0, code, status);
    }
}

#[test]
fn too_much_data_is_refused_whether_announced_or_not() {
    assert_fails(&serve(reply(1 << 40, b""), true, b"").0, ErrorCode::Untrusted, "larger");
    let endless = [&b"HTTP/1.1 200 OK\r\n\r\n"[..], &[0; 20_000]].concat();
    assert_fails(&serve(endless, true, b"").0, ErrorCode::Untrusted, "larger");
    let swelling = archive(&[("etcd", EntryType::Regular, &"0".repeat(20_000))]);
    assert_fails(&serve_whole(&swelling).0, ErrorCode::Storage, "larger");
}

#[test]
fn an_archive_that_lacks_a_program_installs_nothing() {
    let partial = archive(&[("etcd", EntryType::Regular, "x")]);
    assert_fails(&serve_whole(&partial).0, ErrorCode::Storage, "no kube-apiserver");
}
