//! The traits that each type has, automatic ones included. The compiler is the test.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};

use clap::ValueEnum;
use pathwarden::handler::{Handler, ToolResult};
use pathwarden::path::{MemoryPath, PathError, PathErrorKind, Rules};
use pathwarden::policy::{AuditLog, Policy, Removal, Secrets, Tenant, TenantError, Upkeep};
use pathwarden::store::{
    Access, Change, Entry, ErrorKind, FileStore, Key, Kind, MemoryStore, Metadata, SqliteStore,
    Store, StoreError,
};
use pathwarden::{doctor, harness};
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! implements {
    ($($type:ty: $($bound:path),+;)*) => {
        $(const _: () = {
            const fn has<T: ?Sized $(+ $bound)+>() {}
            has::<$type>();
        };)*
    };
}

/// All the automatic traits, and `Debug`.
trait Plain: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

implements! {
    MemoryPath<'_>: Plain, Copy, Ord, Hash, Display;
    PathError: Plain, Copy, Eq, Error;
    PathErrorKind: Plain, Copy, Eq, Hash;
    Rules: Plain, Copy, Default, Eq, Hash;

    Handler: Debug, Send, Sync, Unpin;
    ToolResult: Plain, Clone, Eq, Serialize;

    dyn Store: Send, Sync;
    Access: Plain, Copy, Eq;
    Change<'_>: Plain, Copy, Eq;
    Entry: Plain, Clone, Eq;
    ErrorKind: Plain, Copy, Eq, Hash;
    FileStore: Plain, Clone, Store;
    Key<'_>: Plain, Copy, Ord, Hash;
    Kind: Plain, Copy, Eq, Hash;
    MemoryStore: Plain, Clone, Default, Store;
    Metadata: Plain, Copy, Eq;
    SqliteStore: Plain, Clone, Store;
    StoreError: Send, Sync, Unpin, Error, From<ErrorKind>, From<io::Error>;

    AuditLog: Plain, Clone;
    Policy: Plain, Clone, Default;
    Removal: Plain, Clone, Eq;
    Secrets: Plain, Copy, Default, Eq;
    Tenant: Plain, Clone;
    TenantError: Plain, Copy, Eq, Error;
    Upkeep<'_>: Send, Sync, Unpin;

    doctor::Doctor: Plain, Clone, Default;
    doctor::Finding: Plain, Clone, Eq, Serialize;
    doctor::Report: Plain, Clone, Display, Serialize;

    harness::Check: Plain, Clone;
    harness::Error: Plain, Clone, Error, From<io::Error>;
    harness::Finding: Plain, Clone, Serialize;
    harness::Format: Plain, Copy, Eq, ValueEnum;
    harness::Report: Plain, Clone, Display, Serialize;
    harness::Severity: Plain, Copy, Ord, Hash, Display, Serialize, DeserializeOwned, ValueEnum;
}
