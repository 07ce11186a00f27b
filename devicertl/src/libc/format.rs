//! How much of a string `printf` may read. With a precision, `%s` needs no NUL.

/// An AMDGPU `va_list`, whose values follow each other without padding.
pub struct Packed(*const u8);

impl Packed {
    /// # Safety
    /// It is asked only for values that `list` holds.
    pub unsafe fn new(list: *const u8) -> Self {
        Self(list)
    }

    fn int(&mut self) -> i32 {
        // SAFETY: the promise made to `new`. Every value is aligned to four bytes.
        let value = unsafe { self.0.cast::<i32>().read() };
        self.0 = self.0.wrapping_add(size_of::<i32>());
        value
    }

    /// A `long`, a `double` or a pointer.
    fn wide(&mut self) -> u64 {
        let low = self.int() as u32;
        u64::from(low) | u64::from(self.int() as u32) << 32
    }
}

const NO_LIMIT: u32 = u32::MAX;

/// The most bytes that any conversion of `format` prints of the string at `address`.
pub fn string_limit(format: &[u8], mut arguments: Packed, address: u64) -> usize {
    let (mut limit, mut precision) = (None, NO_LIMIT);
    let (mut in_conversion, mut in_precision, mut is_wide) = (false, false, false);
    for &byte in format {
        if !in_conversion {
            (in_conversion, in_precision, is_wide) = (byte == b'%', false, false);
            precision = NO_LIMIT;
            continue;
        }
        match byte {
            b'.' => (in_precision, precision) = (true, 0),
            b'0'..=b'9' if in_precision => {
                precision = precision.saturating_mul(10).saturating_add((byte - b'0').into());
            }
            b'*' => {
                let given = arguments.int();
                if in_precision {
                    precision = given.try_into().unwrap_or(NO_LIMIT);
                }
            }
            b'l' | b'j' | b'z' | b't' | b'L' => is_wide = true,
            b'0'..=b'9' | b'-' | b'+' | b' ' | b'#' | b'\'' | b'h' => {}
            b'%' => in_conversion = false,
            b'c' | b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B'
                if !is_wide || byte == b'c' =>
            {
                (_, in_conversion) = (arguments.int(), false);
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'p' | b'n' | b's' | b'd'
            | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => {
                if arguments.wide() == address && byte == b's' {
                    limit = limit.max(Some(precision));
                }
                in_conversion = false;
            }
            // There is no telling where the later arguments are.
            _ => return usize::MAX,
        }
    }
    limit.filter(|&limit| limit != NO_LIMIT).map_or(usize::MAX, |limit| limit as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_read_as_far_as_its_longest_conversion() {
        const ALL: usize = usize::MAX;
        // The string is at address 7, and each wide argument is two words.
        for (format, words, expected) in [
            ("%s", &[7, 0][..], ALL),
            ("%-10.4s", &[7, 0], 4),
            ("%.s", &[7, 0], 0),
            ("%.3s %s", &[7, 0, 7, 0], ALL),
            ("%.3s %.12s %s", &[7, 0, 7, 0, 9, 0], 12),
            ("%*.*s", &[20, 5, 7, 0], 5),
            ("%.*s", &[-1, 7, 0], ALL),
            ("100%% %hd %c %.9f %zu %p %.2s", &[1, 2, 7, 0, 7, 0, 7, 0, 7, 0], 2),
            ("%1$.2s", &[7, 0], ALL),
        ] {
            // SAFETY: each row has the words that its format takes.
            let arguments = unsafe { Packed::new(words.as_ptr().cast()) };
            assert_eq!(string_limit(format.as_bytes(), arguments, 7), expected, "{format}");
        }
    }
}
