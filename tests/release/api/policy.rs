use std::time::Duration;
use std::{fs, io, thread};

use pathwarden::handler::Handler;
use pathwarden::policy::{AuditLog, Policy, Removal, Secrets, Tenant, TenantError, Upkeep};
use pathwarden::store::{Key, MemoryStore, StoreError};

use super::handler::create;

fn handler(store: &MemoryStore, policy: Policy) -> Result<Handler, StoreError> {
    Handler::new(store.clone()).with_policy(policy)
}

#[test]
fn a_policy_limits_a_handler() -> Result<(), StoreError> {
    let token = format!("ghp_{}", "aB3dE5gH7jK9".repeat(3));
    for (policy, code) in [
        (Policy::new().secrets(Secrets::Allow).max_files(0_u64), Some("quota")),
        (Policy::new().secrets(Secrets::Allow).max_store_bytes(1_u64), Some("quota")),
        (Policy::new().read_only(true), Some("read-only")),
        (Policy::new().secrets(Secrets::Refuse), Some("secret")),
        (Policy::new().secrets(Secrets::Redact), None),
        (Policy::new().secrets(Secrets::Allow), None),
    ] {
        assert_eq!(create(&handler(&MemoryStore::new(), policy)?, "a", &token), code);
    }
    assert_eq!(Secrets::default(), Secrets::Refuse);
    Ok(())
}

#[test]
fn a_tenants_id_has_a_limit() {
    const LIMIT: usize = Tenant::MAX_ID_BYTES;
    let made = |length| -> Result<Tenant, TenantError> { Tenant::new(&"a".repeat(length)) };
    assert_eq!((LIMIT, made(LIMIT).is_ok(), made(LIMIT + 1).is_ok()), (1024, true, false));
}

#[test]
fn a_tenant_is_logged_expired_and_erased() -> Result<(), StoreError> {
    let directory = tempfile::tempdir()?;
    let (file, root) = (directory.path().join("log"), tempfile::tempdir()?);
    let opened: io::Result<AuditLog> = AuditLog::open(&file, Some(root.path()));
    let (store, log, ann) = (MemoryStore::new(), opened?, Tenant::new("ann").unwrap());
    let policy = Policy::new().tenant(ann.clone()).audit(log.clone());
    assert_eq!(create(&handler(&store, policy)?, "a", "one"), None);

    let upkeep: Upkeep<'_> = Upkeep::new(&store).audit(log);
    let tenants: Vec<Tenant> = upkeep.tenants()?;
    assert_eq!(tenants.iter().map(Tenant::key).collect::<Vec<Key<'_>>>(), [ann.key()]);

    // Times are kept in milliseconds.
    thread::sleep(Duration::from_millis(5));
    let mut listed: Vec<Removal> = Vec::new();
    upkeep.expire(Some(&ann), Duration::ZERO, |removal| listed.push(removal))?;
    let sizes: Vec<(&str, u64)> = listed.iter().map(|gone| (gone.path(), gone.size())).collect();
    assert_eq!(sizes, [("/memories/a", 3)]);

    let erased: Option<Vec<Removal>> = upkeep.confirmed(true).erase(&ann)?;
    assert_eq!(erased, Some(listed));
    assert!(fs::read_to_string(file)?.contains("erase"));
    Ok(())
}
