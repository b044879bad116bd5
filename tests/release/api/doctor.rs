use pathwarden::Rules;
use pathwarden::doctor::{Doctor, Finding, Report};
use pathwarden::handler::Handler;
use pathwarden::store::{MemoryStore, StoreError};

use super::handler::create;

#[test]
fn the_doctor_reports_a_refused_name() -> Result<(), StoreError> {
    let store = MemoryStore::new();
    assert_eq!(create(&Handler::new(store.clone()).with_rules(Rules::Unix), "CON", "text"), None);
    let location = tempfile::tempdir()?;
    let doctor: Doctor = Doctor::new().with_rules(Rules::Portable).with_location(location.path());
    let report: Report = doctor.examine(&store)?;
    let findings: &[Finding] = report.findings();
    let finding = findings.iter().find(|finding| finding.code() == "refused-name").unwrap();

    let _: fn(&Finding) -> &'static str = Finding::code;
    let place: (Option<&str>, &str, Option<usize>) =
        (finding.tenant_key(), finding.path(), finding.line());
    assert_eq!(place, (None, "/memories/CON", None));
    let message: &str = finding.message();
    assert!(message.contains("device-name") && report.to_string().contains("/memories/CON"));
    Ok(())
}
