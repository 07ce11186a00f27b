//! How messages travel as bytes. The stand-in can use no library for it. The simulator compiles
//! this file too, and carries the stand-in, so the two always agree.

use std::io::{self, ErrorKind, Read, Write};

pub trait Wire: Sized {
    fn put(&self, to: &mut Vec<u8>);
    fn take(from: &mut &[u8]) -> io::Result<Self>;
}

/// A message goes after its length.
pub fn send(message: &impl Wire, mut stream: impl Write) -> io::Result<()> {
    let mut frame = vec![0; 8];
    message.put(&mut frame);
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&frame)
}

pub fn receive<T: Wire>(mut stream: impl Read) -> io::Result<T> {
    let (mut length, mut body) = ([0; 8], Vec::new());
    stream.read_exact(&mut length)?;
    stream.take(u64::from_le_bytes(length)).read_to_end(&mut body)?;
    T::take(&mut body.as_slice())
}

impl Wire for u64 {
    fn put(&self, to: &mut Vec<u8>) {
        to.extend(self.to_le_bytes());
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        let mut bytes = [0; 8];
        from.read_exact(&mut bytes).map(|()| Self::from_le_bytes(bytes))
    }
}

impl Wire for u32 {
    fn put(&self, to: &mut Vec<u8>) {
        u64::from(*self).put(to);
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        u64::take(from)?.try_into().map_err(io::Error::other)
    }
}

impl Wire for bool {
    fn put(&self, to: &mut Vec<u8>) {
        u64::from(*self).put(to);
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        Ok(u64::take(from)? != 0)
    }
}

impl Wire for [u32; 3] {
    fn put(&self, to: &mut Vec<u8>) {
        self.iter().for_each(|each| each.put(to));
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        Ok([u32::take(from)?, u32::take(from)?, u32::take(from)?])
    }
}

impl Wire for Vec<u8> {
    fn put(&self, to: &mut Vec<u8>) {
        (self.len() as u64).put(to);
        to.extend(self);
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        let length = u64::take(from)? as usize;
        Ok(from.split_off(..length).ok_or(ErrorKind::UnexpectedEof)?.to_vec())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, to: &mut Vec<u8>) {
        (self.len() as u64).put(to);
        self.iter().for_each(|each| each.put(to));
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        (0..u64::take(from)?).map(|_| T::take(from)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, to: &mut Vec<u8>) {
        self.is_some().put(to);
        self.iter().for_each(|value| value.put(to));
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        bool::take(from)?.then(|| T::take(from)).transpose()
    }
}

impl Wire for String {
    fn put(&self, to: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(to);
    }

    fn take(from: &mut &[u8]) -> io::Result<Self> {
        Self::from_utf8(Wire::take(from)?).map_err(io::Error::other)
    }
}

/// Defines structures that travel as their fields, in order.
macro_rules! records {
    ($($(#[$outer:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$outer])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $($(#[$note])* pub $field: $type,)* }

        impl crate::wire::Wire for $name {
            fn put(&self, to: &mut Vec<u8>) {
                $(self.$field.put(to);)*
            }

            fn take(from: &mut &[u8]) -> std::io::Result<Self> {
                Ok(Self { $($field: crate::wire::Wire::take(from)?,)* })
            }
        }
    )*};
}

/// Defines enums that travel as the number of their variant, then its fields.
macro_rules! messages {
    ($($(#[$outer:meta])* enum $name:ident {
        $($(#[$note:meta])* $variant:ident $({ $($field:ident: $type:ty),* })?,)*
    })*) => {$(
        $(#[$outer])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name { $($(#[$note])* $variant $({ $($field: $type),* })?,)* }

        const _: () = {
            use crate::wire::Wire;

            enum Tag { $($variant,)* }

            impl Wire for $name {
                fn put(&self, to: &mut Vec<u8>) {
                    match self {$(
                        Self::$variant $({ $($field),* })? => {
                            (Tag::$variant as u64).put(to);
                            $($($field.put(to);)*)?
                        }
                    )*}
                }

                fn take(from: &mut &[u8]) -> std::io::Result<Self> {
                    match u64::take(from)? {
                        $(tag if tag == Tag::$variant as u64 => {
                            Ok(Self::$variant $({ $($field: Wire::take(from)?),* })?)
                        })*
                        _ => Err(std::io::ErrorKind::InvalidData.into()),
                    }
                }
            }
        };
    )*};
}

pub(crate) use {messages, records};
