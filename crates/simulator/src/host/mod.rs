//! The device's side of the program: starts it, and serves its drivers.

mod copies;
mod drivers;
mod requests;
mod server;
mod session;
mod totals;

pub use self::session::{Run, run};
