//! The device's side of the program: starts it, and serves its drivers.

mod drivers;
mod requests;
mod server;
mod session;

pub use self::session::{Run, run};
