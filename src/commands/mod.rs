//! One module for each command.

pub mod call;
pub mod check_sites;
pub mod doctor;
pub mod read;
pub mod session;
pub mod settings;
pub mod setup;
mod text_file;
pub mod tunnel;
pub mod upgrade;
