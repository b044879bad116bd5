//! Layers over any store: tenants, quotas, secrets, audit and expiry.
