//! Estimates for Petrel's lattice sets and for Wave, from the parameters in the scheme crates.
//!
//! docs/schemes/estimates.md gives the results and their limits, and each module its attack.
//! `cargo run --release -p petrel-estimator` prints the tables.
//!
//! ```
//! use petrel_estimator::Sis;
//!
//! // Forging under the paper's TACHYON-128.
//! let problem = Sis { modulus: 134_215_681, equations: 256, unknowns: 2048, bound: 1 << 15 };
//! assert!(problem.cost().classical_bits() < 34.0);
//! ```

mod decoding;
mod lwe;
mod ntru;
mod reduction;
mod rows;
mod sis;
mod table;
mod wave;

pub use lwe::Lwe;
pub use ntru::Ntru;
pub use reduction::Cost;
pub use rows::{Level, Row, Status, rows};
pub use sis::Sis;
pub use table::markdown;
pub use wave::{WaveRow, wave_markdown, wave_rows};
