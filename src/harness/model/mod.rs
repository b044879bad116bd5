//! The data that passes between the steps. Nothing here starts or judges a subject.

pub mod backend;
pub mod error;
pub mod evidence;
pub mod form;
pub mod function;
pub mod interface;
pub mod kind;
pub mod location;
pub mod mcp;
pub mod observation;
pub mod parameter;
pub mod printable;
pub mod probe;
pub mod settings;
pub mod site;
pub mod subject;
