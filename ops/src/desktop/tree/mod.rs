//! An application's accessibility tree: read from the bus (`reader`), and made into elements with lasting ids (`memory`).

mod accessible;
mod elements;
mod layout;
mod memory;
mod range;
mod reader;
mod roles;
mod table;

pub use accessible::{Accessible, Toolkit};
pub use elements::{Element, Elements};
pub use memory::Memory;
pub use range::{Address, Range};
pub use reader::{Extent, Reader};
pub use table::Table;
