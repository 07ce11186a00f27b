//! Expands the `%` fields of an OpenMP affinity format.

/// What the fields show.
pub struct Facts {
    pub team_num: i32,
    pub num_teams: i32,
    pub nesting_level: i32,
    pub thread_num: i32,
    pub num_threads: i32,
    pub ancestor_tnum: i32,
    pub native_thread_id: i32,
}

impl Facts {
    /// `None` for what a GPU thread has not: a host name, a process, a set of processors.
    fn field(&self, name: &[u8]) -> Option<i32> {
        let is = |short: u8, long: &[u8]| name.iter().eq(&[short]) || name.iter().eq(long);
        let fields = [
            (b't', &b"team_num"[..], self.team_num),
            (b'T', b"num_teams", self.num_teams),
            (b'L', b"nesting_level", self.nesting_level),
            (b'n', b"thread_num", self.thread_num),
            (b'N', b"num_threads", self.num_threads),
            (b'a', b"ancestor_tnum", self.ancestor_tnum),
            (b'i', b"native_thread_id", self.native_thread_id),
        ];
        fields.iter().find(|field| is(field.0, field.1)).map(|field| field.2)
    }
}

/// Stores what fits in the buffer, and counts everything.
struct Output<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl Output<'_> {
    fn push(&mut self, byte: u8) {
        if let Some(place) = self.buffer.get_mut(self.length) {
            *place = byte;
        }
        self.length += 1;
    }

    fn pad(&mut self, byte: u8, count: u32) {
        (0..count).for_each(|_| self.push(byte));
    }
}

const UNDEFINED: &[u8] = b"undefined";

/// Fills as much of `buffer` as the text needs, and returns the text's whole length.
pub fn expand(mut format: &[u8], facts: &Facts, buffer: &mut [u8]) -> usize {
    let mut output = Output { buffer, length: 0 };
    while let [byte, rest @ ..] = format {
        format = rest;
        if *byte != b'%' || take(&mut format, b'%') {
            output.push(*byte);
            continue;
        }
        let (zeros, aligns_right) = (take(&mut format, b'0'), take(&mut format, b'.'));
        let mut width = 0u32;
        while let [digit @ b'0'..=b'9', rest @ ..] = format {
            (width, format) =
                (width.saturating_mul(10).saturating_add((digit - b'0').into()), rest);
        }
        let value = facts.field(take_name(&mut format));
        let magnitude = value.unwrap_or(0).unsigned_abs();
        let digits = magnitude.max(1).ilog10() + 1;
        let is_negative = value.is_some_and(i32::is_negative);
        let length = value.map_or(UNDEFINED.len() as u32, |_| digits + u32::from(is_negative));
        let padding = width.saturating_sub(length);
        let pads_with_zeros = zeros && aligns_right && value.is_some();

        output.pad(b' ', if aligns_right && !pads_with_zeros { padding } else { 0 });
        output.pad(b'-', is_negative.into());
        output.pad(b'0', if pads_with_zeros { padding } else { 0 });
        if value.is_some() {
            let digit_at = |place| b'0' + (magnitude / 10u32.pow(place) % 10) as u8;
            (0..digits).rev().for_each(|place| output.push(digit_at(place)));
        } else {
            UNDEFINED.iter().for_each(|&byte| output.push(byte));
        }
        output.pad(b' ', if aligns_right { 0 } else { padding });
    }
    output.length
}

fn take(format: &mut &[u8], wanted: u8) -> bool {
    format.first() == Some(&wanted) && format.split_off_first().is_some()
}

/// Takes one letter, or a name in braces.
fn take_name<'a>(format: &mut &'a [u8]) -> &'a [u8] {
    let is_long = take(format, b'{');
    let length = if is_long { format.iter().take_while(|&&byte| byte != b'}').count() } else { 1 };
    let name = format.split_off(..length).unwrap_or_default();
    if is_long {
        take(format, b'}');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    const FACTS: Facts = Facts {
        team_num: 0,
        num_teams: 1,
        nesting_level: 2,
        thread_num: 37,
        num_threads: 1000,
        ancestor_tnum: -1,
        native_thread_id: 5,
    };

    #[test]
    fn fields_are_expanded_and_padded() {
        for (format, expected) in [
            ("%t %T %L %n %N %a %i", "0 1 2 37 1000 -1 5"),
            ("[%4n][%.4n][%0.4n][%0.4a][%2N]", "[37  ][  37][0037][-001][1000]"),
            ("%{thread_num}/%.5{num_threads} 100%%", "37/ 1000 100%"),
            ("%H %0.10{host}", "undefined  undefined"),
            ("%{thread_num", "37"),
            ("%", "undefined"),
        ] {
            let mut buffer = [0; 64];
            let length = expand(format.as_bytes(), &FACTS, &mut buffer);
            assert_eq!(str::from_utf8(&buffer[..length]), Ok(expected));
        }
    }

    #[test]
    fn a_short_buffer_gets_the_start_and_the_whole_length() {
        let mut buffer = [0; 3];
        assert_eq!(expand(b"n=%N", &FACTS, &mut buffer), 6);
        assert_eq!(&buffer, b"n=1");
    }
}
