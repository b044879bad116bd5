//! Finds faults in a store, and changes nothing.
