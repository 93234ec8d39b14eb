//! Importing content that is in chunks already.

use base::{MaxBytes, Reader, Result, Watcher};
use ctxpipe_store::request::{Chunked, Imported, Request};
use ctxpipe_store::{Location, Moment, Server, Store};
use hash::Digest;
use zstd::bulk::{Compressor, compress};
use zstd::zstd_safe::CParameter;

/// With a checksum, but at a level that the store does not use.
fn frame(chunk: &[u8]) -> Vec<u8> {
    let mut compressor = Compressor::new(-20).unwrap();
    compressor.set_parameter(CParameter::ChecksumFlag(true)).unwrap();
    compressor.compress(chunk).unwrap()
}

fn entry(content: &[u8], chunks: usize) -> Chunked {
    let (hash, size, chunks) = (Digest::of(content), content.len() as u64, chunks as u64);
    Chunked {
        hash,
        size,
        created: Moment::now(),
        expires: None,
        tags: vec![],
        refs: vec![],
        chunks,
    }
}

fn joined(frames: &[Vec<u8>]) -> Vec<u8> {
    frames.iter().flat_map(|it| [&(it.len() as u32).to_le_bytes()[..], it].concat()).collect()
}

fn import(store: &mut dyn Store, entries: Vec<Chunked>, stream: &[u8]) -> Result<Imported> {
    store.send(&Request::ImportChunks { entries }, &mut Reader::of_bytes("in".as_ref(), stream))
}

fn fetch(store: &mut dyn Store, request: Request) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    let mut keep = |bytes: &[u8]| {
        content.extend_from_slice(bytes);
        Ok(())
    };
    store.receive(&request, &mut keep).map(|()| content)
}

fn on_a_file_and_a_server(test: fn(&mut dyn Store)) {
    let (dir, limit, watcher) =
        (tempfile::tempdir().unwrap(), MaxBytes(1 << 30), Watcher::default());
    let _service = Server::in_memory(limit, &watcher).start(&dir.path().join("s")).unwrap();
    for location in [Location::File(dir.path().join("db")), Location::Server(dir.path().join("s"))]
    {
        test(&mut *location.open(limit, &watcher));
    }
}

#[test]
fn frames_are_kept_as_they_come_if_they_are_the_stores_kind() {
    on_a_file_and_a_server(|store| {
        let chunks: Vec<Vec<u8>> = (0..300).map(|it| format!("{it} ").repeat(900).into()).collect();
        let mut frames: Vec<Vec<u8>> = chunks.iter().map(|chunk| frame(chunk)).collect();
        frames[1] = compress(&chunks[1], 1).unwrap();
        frames[2] = [frame(&chunks[2][..9]), frame(&chunks[2][9..])].concat();
        let (whole, empty) = (entry(&chunks.concat(), 300), entry(b"", 0));
        let hash = whole.hash;
        let entries = vec![Chunked { refs: vec![hash], ..empty }, whole];
        assert_eq!(import(store, entries, &joined(&frames)).unwrap().ids[1], hash.id());
        assert_eq!(fetch(store, Request::get(hash.into())).unwrap(), chunks.concat());
        for (number, chunk) in chunks.iter().enumerate() {
            let kept =
                fetch(store, Request::GetChunks { hashes: vec![Digest::of(chunk)] }).unwrap();
            assert_eq!(kept == frames[number], !matches!(number, 1 | 2), "{number}");
        }
    });
}

#[test]
fn a_fault_anywhere_imports_nothing() {
    on_a_file_and_a_server(|store| {
        let (good, large) = (joined(&[frame(b"text")]), vec![b'x'; 65_537]);
        let flipped = [&good[..good.len() - 1], &[!good[good.len() - 1]]].concat();
        let orphan = Chunked { refs: vec![Digest::of(b"absent")], ..entry(b"text", 1) };
        for (second, stream, cause) in [
            (entry(b"else", 1), good.clone(), "has been altered"),
            (Chunked { size: 5, ..entry(b"text", 1) }, good.clone(), "has been altered"),
            (entry(b"text", 1), flipped, "damaged"),
            (entry(b"text", 1), good[..good.len() - 1].to_vec(), "cut off"),
            (entry(b"text", usize::MAX), good.clone(), "cut off"),
            (entry(b"text", 1), vec![0xff; 8], "damaged"),
            (entry(b"", 1), joined(&[frame(b"")]), "damaged"),
            (entry(&large, 1), joined(&[frame(&large)]), "damaged"),
            (entry(b"text", 1), good.repeat(2), "more chunks"),
            (orphan, good.clone(), "is referred to"),
        ] {
            let stream = [joined(&[frame(b"first")]), stream].concat();
            let error = import(store, vec![entry(b"first", 1), second], &stream).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}, and not {cause}");
            assert!(fetch(store, Request::get(Digest::of(b"first").into())).is_err());
        }
    });
}
