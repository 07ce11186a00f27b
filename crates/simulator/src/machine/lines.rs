//! The functions and source lines of a code object's addresses.

use std::{cell::OnceCell, ops::Range, rc::Rc};

use addr2line::Context;
use gimli::{EndianReader, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::device::Frame;

type Reader = EndianReader<LittleEndian, Rc<[u8]>>;

const MAX_LINELESS_WORDS: usize = 256;

pub struct Lines {
    image: Vec<u8>,
    /// In order of address.
    functions: Vec<(Range<u64>, String)>,
    /// Read when a line is first asked for.
    debug: OnceCell<Option<Context<Reader>>>,
}

impl Lines {
    pub fn new(image: &[u8], file: &object::File) -> Self {
        let symbols = file.symbols().chain(file.dynamic_symbols());
        let mut functions =
            Vec::from_iter(symbols.filter(|it| it.kind() == SymbolKind::Text).map(|it| {
                let range = it.address()..it.address().saturating_add(it.size());
                (range, it.name().unwrap_or_default().to_owned())
            }));
        functions.sort_by_key(|(range, _)| (range.start, range.end));
        Self { image: image.to_vec(), functions, debug: OnceCell::new() }
    }

    fn read_debug_information(&self) -> Option<Context<Reader>> {
        let file = object::File::parse(&*self.image).ok()?;
        let section = |id: gimli::SectionId| {
            let bytes = file.section_by_name(id.name()).and_then(|it| it.data().ok());
            Ok::<_, ()>(Reader::new(bytes.unwrap_or_default().into(), LittleEndian))
        };
        Context::from_dwarf(gimli::Dwarf::load(section).ok()?).ok()
    }

    /// The function at an address in the file, after those that were inlined into it there.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let before = &self.functions[..self.functions.partition_point(|it| it.0.start <= address)];
        let (start, function) = match before.last().filter(|(range, _)| range.contains(&address)) {
            Some((range, name)) => (range.start, name.clone()),
            None => (address, format!("the code at {address:#x}")),
        };
        // What the back end adds, such as the steps of a loop's mask, has the line before it.
        let earlier = (start..=address).rev().step_by(4).take(MAX_LINELESS_WORDS);
        let mut found = earlier.map(|it| self.debug_frames(it)).take_while(|it| !it.is_empty());
        let mut frames = found.find(|frames| frames[0].line != 0).unwrap_or_default();
        let mut outermost = frames.pop().unwrap_or_default();
        // Line tables alone name only the functions that were inlined.
        if outermost.function.is_empty() {
            outermost.function = function;
        }
        frames.push(outermost);
        frames
    }

    fn debug_frames(&self, address: u64) -> Vec<Frame> {
        let mut frames = Vec::new();
        let debug = self.debug.get_or_init(|| self.read_debug_information()).as_ref();
        let mut found = debug.and_then(|it| it.find_frames(address).skip_all_loads().ok());
        while let Some(frame) = found.as_mut().and_then(|it| it.next().ok()?) {
            let name = frame.function.as_ref().and_then(|it| it.raw_name().ok());
            let place = frame.location.as_ref();
            frames.push(Frame {
                function: name.unwrap_or_default().into_owned(),
                file: place.and_then(|it| it.file).unwrap_or_default().to_owned(),
                line: place.and_then(|it| it.line).unwrap_or(0),
                column: place.and_then(|it| it.column).unwrap_or(0),
                ..Frame::default()
            });
        }
        frames
    }
}
