//! The items of a construct's clauses, as the compilers pass them to libomptarget.

use std::{
    ffi::{CStr, c_char},
    ops::Range,
};

use crate::protocol::MapType;

const TO: u64 = 0x1;
const FROM: u64 = 0x2;
const POINTER_AND_OBJECT: u64 = 0x10;
const PRIVATE: u64 = 0x80;
const LITERAL: u64 = 0x100;
const CLOSE: u64 = 0x400;
const ATTACH: u64 = 0x4000;
const MEMBER_OF: u64 = 0xffff << 48;

/// libomptarget sends the `firstprivate` arrays up to this size in one buffer.
const MAX_PACKED_BYTES: u64 = 1024;

#[derive(Clone, Copy)]
pub struct Item {
    pub base: u64,
    pub start: u64,
    pub bytes: u64,
    pub flags: u64,
    pub text: Text,
    /// A user-defined mapper turns it into other items.
    pub has_mapper: bool,
}

impl Item {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start.saturating_add(self.bytes)
    }

    pub fn is_mapped(&self, is_unified: bool) -> bool {
        self.bytes != 0
            && self.flags & (PRIVATE | LITERAL | ATTACH) == 0
            && !self.has_mapper
            && (!is_unified || self.flags & CLOSE != 0)
    }

    pub fn is_private(&self) -> bool {
        self.flags & (PRIVATE | LITERAL) == PRIVATE
    }

    pub fn is_packed(&self) -> bool {
        self.is_private() && self.flags & (TO | ATTACH) != 0 && self.bytes <= MAX_PACKED_BYTES
    }

    pub fn copies_back(&self) -> bool {
        self.flags & FROM != 0
    }

    /// Whether it may be a pointer that reaches the kernel as it is.
    pub fn is_bare_pointer(&self) -> bool {
        self.bytes == 0 || self.bytes == 8 && self.flags & LITERAL != 0
    }

    /// What libomptarget puts before some members of a structure, to keep them aligned.
    pub fn member_padding(&self) -> u64 {
        self.start % (1 << (self.base | 16).trailing_zeros())
    }
}

/// Whether an item spans the members that follow it.
pub fn has_members(items: &[Item], index: usize) -> bool {
    items.get(index + 1).is_some_and(|next| next.flags >> 48 == index as u64 + 1)
}

pub fn map_type(items: &[Item], index: usize) -> MapType {
    let item = items[index];
    // An item that spans a whole structure has the type in its first member.
    let is_whole = |member: &&Item| has_members(items, index) && member.range() == item.range();
    match items.get(index + 1).filter(is_whole).unwrap_or(&item).flags & (TO | FROM) {
        FROM => MapType::From,
        0 if has_members(items, index) => MapType::Members,
        0 => MapType::Alloc,
        _ => MapType::To,
    }
}

/// flang names an array's descriptor but not its data, and a member but not its structure.
pub fn name(items: &[Item], index: usize) -> Option<String> {
    let own = |item: &Item| item.text.variable().map(|(name, _)| name).filter(|it| it != "unknown");
    own(&items[index]).or_else(|| match items[index].flags & (MEMBER_OF | POINTER_AND_OBJECT) {
        0 => items.get(index + 1).filter(|_| has_members(items, index)).and_then(own).map(parent),
        _ => items[..index].iter().rev().take(16).find_map(own),
    })
}

/// `this` for `this->count`.
fn parent(member: String) -> String {
    let end = ["->", ".", "%"].iter().filter_map(|mark| member.find(mark)).min();
    member[..end.unwrap_or(member.len())].to_owned()
}

/// Null, or a compiler's `;A;B;LINE;COLUMN;;` for a variable or a directive.
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    pub const NONE: Self = Self(std::ptr::null());

    /// # Safety
    /// `text` must be null, or a C string that outlives the result.
    pub unsafe fn new(text: *const c_char) -> Self {
        Self(text)
    }

    fn fields(self) -> Option<[String; 3]> {
        // SAFETY: `new`'s contract.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })?;
        let text = text.to_string_lossy();
        let mut fields = text.split(';').skip(1).map(str::to_owned);
        Some([fields.next()?, fields.next()?, fields.next()?])
    }

    /// A variable's name and file. clang gives them in that order, and flang in the other.
    pub fn variable(self) -> Option<(String, String)> {
        let [first, second, _] = self.fields()?;
        let is_swapped = first.contains('.') && !second.contains('.');
        Some(if is_swapped { (second, first) } else { (first, second) })
    }

    /// A directive's file and line. flang gives only a name for its module, so `items` have to tell.
    pub fn place(self, items: &[Item]) -> Option<String> {
        let [file, _, line] = self.fields().filter(|[.., line]| line != "0")?;
        let file = if file == "FIRModule" { items.first()?.text.variable()?.1 } else { file };
        Some(format!("{file}:{line}"))
    }
}
