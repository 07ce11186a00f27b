//! Strings of any kind, and the searches in them.

use core::cmp::Ordering;

const BLANK: u32 = b' ' as u32;

#[derive(Clone, Copy)]
pub struct Text {
    start: *mut u8,
    pub length: usize,
    /// The bytes of one character.
    kind: usize,
}

impl Text {
    /// # Safety
    /// `start` has `length` aligned characters of `kind` bytes, for as long as this is used.
    pub unsafe fn new(start: *const u8, length: usize, kind: usize) -> Self {
        Self { start: start.cast_mut(), length, kind }
    }

    /// Blanks follow its end.
    pub fn at(self, index: usize) -> u32 {
        if index >= self.length {
            return BLANK;
        }
        // SAFETY: the promise made to `new`.
        unsafe {
            match self.kind {
                1 => self.start.add(index).read().into(),
                2 => self.start.cast::<u16>().add(index).read().into(),
                _ => self.start.cast::<u32>().add(index).read(),
            }
        }
    }

    /// # Safety
    /// The caller may write it, and `character` reads none of it.
    pub unsafe fn fill(self, character: impl Fn(usize) -> u32) {
        for index in 0..self.length {
            let character = character(index);
            // SAFETY: the caller's promise, and that made to `new`.
            unsafe {
                match self.kind {
                    1 => self.start.add(index).write(character as u8),
                    2 => self.start.cast::<u16>().add(index).write(character as u16),
                    _ => self.start.cast::<u32>().add(index).write(character),
                }
            }
        }
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn compare(self, other: Self) -> Ordering {
        let mut orders =
            (0..self.length.max(other.length)).map(|it| self.at(it).cmp(&other.at(it)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    pub fn trimmed_length(self) -> usize {
        position(self.length, true, |index| self.at(index) != BLANK)
    }

    pub fn leading_blanks(self) -> usize {
        (0..self.length).take_while(|&index| self.at(index) == BLANK).count()
    }

    /// The position from 1 of what is searched for, or 0.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn search(self, search: Search, other: Self, is_backward: bool) -> usize {
        if search == Search::Index {
            let is_here = |start| (0..other.length).all(|it| self.at(start + it) == other.at(it));
            return position((self.length + 1).saturating_sub(other.length), is_backward, is_here);
        }
        let is_in_set = |index| (0..other.length).any(|it| other.at(it) == self.at(index));
        position(self.length, is_backward, |index| is_in_set(index) == (search == Search::Scan))
    }
}

/// The intrinsics of these names.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Index,
    Scan,
    Verify,
}

/// One more than the first or the last index below `count` that passes `test`, or 0.
pub fn position(count: usize, is_backward: bool, test: impl Fn(usize) -> bool) -> usize {
    let mut indices = (0..count).map(|step| if is_backward { count - 1 - step } else { step });
    indices.find(|&index| test(index)).map_or(0, |index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(it: &'static str) -> Text {
        // SAFETY: a literal lasts.
        unsafe { Text::new(it.as_ptr(), it.len(), 1) }
    }

    #[test]
    fn trailing_blanks_do_not_count() {
        assert_eq!(text("ab  ").compare(text("ab")), Ordering::Equal);
        assert_eq!(text("ab\t").compare(text("ab")), Ordering::Less);
        assert_eq!(text("b").compare(text("ab")), Ordering::Greater);
    }

    #[test]
    fn an_empty_substring_is_found_at_both_ends() {
        let find = |is_backward| text("abc").search(Search::Index, text(""), is_backward);
        assert_eq!([find(false), find(true)], [1, 4]);
        assert_eq!(text("ab").search(Search::Index, text("ab "), false), 0);
    }
}
