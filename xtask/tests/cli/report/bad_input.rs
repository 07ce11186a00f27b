//! Files that are foreign, cut short, too large or damaged get a message and never a panic.

use std::{cell::RefCell, fs, path::Path};

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};
use report::{Document, bench, compare::compare, render};
use targets::Family;

use super::{built, fixture};
use crate::support::{devicertl, runtime};

fn refuses(path: &Path, cause: &str) {
    let done = devicertl().arg("report").arg(path).assert().code(1).stdout_eq("");
    let message = String::from_utf8_lossy(&done.get_output().stderr).into_owned();
    assert!(message.contains(&*path.to_string_lossy()) && message.contains(cause), "{message}");
}

#[test]
fn each_bad_file_is_named_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("input");
    refuses(&file, "cannot read it");
    refuses(folder.path(), "no runtime in it");
    refuses(Path::new("/bin/sh"), "holds no GPU code");

    let program = fs::read(&built().program).unwrap();
    let container = program.windows(4).position(|bytes| bytes == report::offload::MAGIC).unwrap();
    let mut newer = program.clone();
    newer[container + 4] = 9;
    let bitcode = fs::read(driver::RuntimeDir::new(runtime()).bitcode(Family::Amdgpu)).unwrap();
    let deep =
        format!(r#"{{"format":"devicertl-report","version":1,"images":{}"#, "[".repeat(100_000));
    for (bytes, cause) in [
        (&b""[..], "not a kind of file"),
        (b"int main() {}", "not a kind of file"),
        (br#"{"name": "other"}"#, "not a kind of file"),
        (br#"{"format": "devicertl-report", "version": 2}"#, "use a newer devicertl"),
        (br#"{"format": "devicertl-report", "vers"#, "JSON is truncated or damaged"),
        (deep.as_bytes(), "JSON is truncated or damaged"),
        (&program[..program.len() / 2], "ELF structure is truncated or damaged"),
        (&program[container..container + 500], "offload container is truncated or damaged"),
        (&newer, "version 9 of the offload container"),
        (&bitcode, "not linked yet"),
    ] {
        fs::write(&file, bytes).unwrap();
        refuses(&file, cause);
    }

    for (start, limit) in
        [(&b"{"[..], report::MAX_TEXT_BYTES), (b"\x7fELF", report::MAX_FILE_BYTES)]
    {
        fs::write(&file, start).unwrap();
        fs::File::options().write(true).open(&file).unwrap().set_len(limit + 1).unwrap();
        refuses(&file, "larger than the limit");
    }

    let damaged = driver::RuntimeDir::new(folder.path());
    fs::create_dir(damaged.family_folder(Family::Amdgpu)).unwrap();
    fs::write(damaged.bitcode(Family::Amdgpu), &bitcode[..bitcode.len() / 2]).unwrap();
    refuses(folder.path(), "cut short, damaged");
}

#[test]
fn a_failure_leaves_the_last_page_whole() {
    let page = tempfile::NamedTempFile::new().unwrap();
    fs::write(&page, "last good").unwrap();
    devicertl()
        .args(["report", "/bin/sh", "--format=html", "-o"])
        .arg(page.path())
        .assert()
        .code(1);
    assert_eq!(fs::read_to_string(page).unwrap(), "last good");
}

/// Hands `read` seeded variations of `original`, and checks that it both takes and refuses some.
fn mutate(original: &[u8], cases: u32, alphabet: &'static [u8], read: impl Fn(&[u8]) -> bool) {
    let byte = prop_oneof![any::<u8>(), proptest::sample::select(alphabet)];
    let edits = vec((any::<Index>(), byte, 1..=8usize), 1..6);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcomes = RefCell::new([0, 0]);
    let attempt = |(edits, cut): (Vec<(Index, u8, usize)>, Option<Index>)| {
        let mut bytes = original.to_vec();
        for (place, byte, run) in edits {
            bytes
                .iter_mut()
                .skip(place.index(original.len()))
                .take(run)
                .for_each(|old| *old = byte);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(original.len())));
        outcomes.borrow_mut()[usize::from(read(&bytes))] += 1;
        Ok(())
    };
    TestRunner::new(config)
        .run(&(edits, proptest::option::weighted(0.1, any::<Index>())), attempt)
        .unwrap();
    assert!(!outcomes.borrow().contains(&0), "refused and taken: {outcomes:?}");
}

fn show(document: Document) {
    _ = compare(&document, &document, &["0".parse().unwrap()])
        .map(|found| render::comparison_text(&found));
    match document {
        Document::Report(report) => _ = (render::text(&report), render::html(&report)),
        Document::Bench(results) => _ = (bench::tables(&results), bench::chart(&results)),
        Document::Timings(_) | Document::Statistics(_) => {}
    }
}

#[test]
fn mutated_images_and_listings_never_panic() {
    let program = fs::read(&built().program).unwrap();
    let images = RefCell::new(Vec::new());
    let record = |family, image: &[u8]| {
        let listing =
            driver::inspect::disassemble(family, image, driver::Observer::SILENT).unwrap();
        // The start of a listing has every form of line.
        let start = listing.lines().take(300).collect::<Vec<_>>().join("\n");
        images.borrow_mut().push((image.to_vec(), start));
        Ok(listing)
    };
    let whole = report::measure_program(&program, &record).unwrap();
    assert_eq!(whole.images.len(), 2);
    let measure = |image: &[u8], listing: &[u8]| {
        report::measure_program(image, &|_, _| Ok(String::from_utf8_lossy(listing).into_owned()))
    };
    for (image, listing) in images.take() {
        mutate(&image, 1000, b"\0\xff", |image| {
            measure(image, listing.as_bytes()).map(|report| render::text(&report)).is_ok()
        });
        let clean = measure(&image, listing.as_bytes()).unwrap();
        mutate(listing.as_bytes(), 200, b"\t\n/*: f0", |text| {
            measure(&image, text).unwrap() == clean
        });
    }
    let container = program.windows(4).position(|bytes| bytes == report::offload::MAGIC).unwrap();
    let mut small = program[container..][..80].to_vec();
    // The container's size, and its image's offset and size.
    for (offset, value) in [(8, 80u64), (56, 72), (64, 8)] {
        small[offset..][..8].copy_from_slice(&value.to_le_bytes());
    }
    mutate(&small.repeat(2), 2000, b"\0\xff", |bytes| report::offload::images(bytes).is_ok());
}

#[test]
fn mutated_text_never_panics() {
    for name in ["report-1.json", "bench-1.json", "timings-1.json"] {
        mutate(&fs::read(fixture(name)).unwrap(), 3000, b" 09", |bytes| {
            Document::from_json(&String::from_utf8_lossy(bytes)).map(show).is_ok()
        });
    }
    let remark = b"f\tdir/a.c:7:34: remark: Found sharing. [OMP112] [-Rpass-missed=openmp-opt]\n";
    mutate(remark, 2000, b":\t[] ", |bytes| {
        !report::remarks::parse(&String::from_utf8_lossy(bytes)).is_empty()
    });
    mutate(b"shared_bytes=12.5%      ", 2000, b" 0=%", |bytes| {
        String::from_utf8_lossy(bytes).parse::<report::threshold::Threshold>().is_ok()
    });
}
