//! Tells what kind of file a path names, and reads it.

use std::{fs::File, io::Read, path::Path};

use object::{Object, ObjectSection};

use crate::{
    Disassembler, Document, Error, Fault, Report,
    bench::Results,
    image, measure_image, offload,
    remarks::{self, Remark},
};

pub const MAX_FILE_BYTES: u64 = 4 << 30;
/// For JSON and compiler logs.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

const ELF_MAGIC: &[u8] = b"\x7fELF";
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// Measures a program or device image, or reads stored JSON.
pub fn load(path: &Path, disassemble: Disassembler) -> Result<Document, Error> {
    let load_file = || {
        // The first bytes decide, so that a huge foreign file is refused unread.
        let mut file = File::open(path)?;
        let mut start = Vec::new();
        file.by_ref().take(1024).read_to_end(&mut start)?;
        if start.starts_with(ELF_MAGIC) || start.starts_with(offload::MAGIC) {
            let bytes = read_rest(file, start, "a program", MAX_FILE_BYTES)?;
            let Report { source, .. } = Report::named_after(path);
            Ok(Document::Report(Report { source, ..measure_program(&bytes, disassemble)? }))
        } else if start.starts_with(BITCODE_MAGIC) {
            Err(Fault::NotLinked)
        } else if decode(&start).trim_start().starts_with('{') {
            Document::from_json(&decode(&read_rest(file, start, "JSON", MAX_TEXT_BYTES)?))
        } else if Results::is_from_gpu(&decode(&start)) {
            let bytes = read_rest(file, start, "a results file", MAX_TEXT_BYTES)?;
            Results::from_gpu(&decode(&bytes)).map(Document::Bench)
        } else {
            Err(Fault::Foreign)
        }
    };
    load_file().map_err(|fault| fault.in_file(path))
}

/// The remarks in a file of compiler messages.
pub fn load_remarks(path: &Path) -> Result<Vec<Remark>, Error> {
    let read = || read_rest(File::open(path)?, Vec::new(), "a log", MAX_TEXT_BYTES);
    Ok(remarks::parse(&decode(&read().map_err(|fault| fault.in_file(path))?)))
}

/// The figures of a host program, a device image or an offload container.
pub fn measure_program(bytes: &[u8], disassemble: Disassembler) -> Result<Report, Fault> {
    let mut report = Report::default();
    for bytes in device_images(bytes)? {
        if !bytes.starts_with(ELF_MAGIC) {
            return Err(Fault::NotLinked);
        }
        match measure_image(bytes, disassemble, &mut report.notes) {
            // The image of a host offload target.
            Err(Fault::NoDeviceCode) => {}
            image => report.images.push(image?),
        }
    }
    report.images.sort_by(|a, b| a.architecture.cmp(&b.architecture));
    if report.images.is_empty() { Err(Fault::NoDeviceCode) } else { Ok(report) }
}

fn device_images(bytes: &[u8]) -> Result<Vec<&[u8]>, Fault> {
    if bytes.starts_with(offload::MAGIC) {
        return offload::images(bytes);
    }
    if image::Elf::parse(bytes).is_ok_and(|file| image::family(&file).is_some()) {
        return Ok(vec![bytes]);
    }
    let host = object::File::parse(bytes)?;
    offload::images(host.section_by_name(offload::SECTION).ok_or(Fault::NoDeviceCode)?.data()?)
}

fn read_rest(
    file: File,
    mut bytes: Vec<u8>,
    what: &'static str,
    limit: u64,
) -> Result<Vec<u8>, Fault> {
    // A pipe has no size to check beforehand.
    if file.metadata()?.len() <= limit {
        file.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(Fault::TooLarge { what, limit })
}

/// UTF-8, or the UTF-16 that PowerShell's `>` writes.
fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
