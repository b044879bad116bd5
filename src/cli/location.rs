//! The flags that say where a store is.
