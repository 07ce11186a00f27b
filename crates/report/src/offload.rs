//! The device images inside a host program.

use abi::offload::{Container, Error, VERSION, containers};
pub use abi::offload::{MAGIC, SECTION};

use crate::Fault;

const MAX_IMAGES: usize = 256;
const PART: &str = "offload container";

/// The images in a run of containers.
pub fn images(section: &[u8]) -> Result<Vec<&[u8]>, Fault> {
    let images = containers(section).take(MAX_IMAGES + 1).map(|it| it.and_then(Container::image));
    match images.collect::<Result<Vec<_>, _>>() {
        Ok(images) if images.len() <= MAX_IMAGES => Ok(images),
        Ok(_) => Err(Fault::TooMany { what: "device images", limit: MAX_IMAGES }),
        Err(Error::WrongMagic) => Err(Fault::damaged(PART, "wrong magic number")),
        Err(Error::OutOfBounds) => Err(Fault::damaged(PART, "an offset lies outside it")),
        Err(Error::TooNew(found)) => Err(Fault::TooNew {
            format: "the offload container",
            found: found.into(),
            supported: VERSION.into(),
        }),
    }
}
