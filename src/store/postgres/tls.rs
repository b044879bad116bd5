//! TLS as libpq's `sslmode` defines it, in which encrypting and verifying are separate choices.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::{ErrorKind, StoreError};

/// What the server's certificate must prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verify {
    /// As `Authority` if there is a file of trusted certificates, and otherwise nothing.
    IfRootsExist,
    /// That a trusted authority signed it.
    Authority,
    /// That too, and that it is for the host in the URL.
    Name,
}

/// The parameters `sslrootcert`, `sslcert` and `sslkey`.
pub(super) struct Files {
    pub roots: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
}

/// `files` is `None` for a connection that will not be encrypted, so that none is read.
pub(super) fn connector(
    verify: Verify,
    files: Option<&Files>,
) -> Result<MakeRustlsConnect, StoreError> {
    // rustls would rather have aws-lc, for its post-quantum key exchange. That is a far larger
    // build of C, for everyone who installs by pip.
    #[allow(deprecated)]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Verifier {
        trust: files.map(|files| trust(verify, files.roots.as_deref())).transpose()?.flatten(),
        checks_name: verify == Verify::Name,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|_| unusable("no version of TLS is available"))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let identity = files.map(|files| (files.certificate.as_deref(), files.key.as_deref()));
    let mut config = match identity.unwrap_or_default() {
        (None, None) => builder.with_no_client_auth(),
        (Some(certificate), Some(key)) => {
            let key = PrivateKeyDer::from_pem_file(key)
                .map_err(|_| unusable("sslkey is no readable, unencrypted key in PEM form"))?;
            builder
                .with_client_auth_cert(certificates("sslcert", certificate.into())?, key)
                .map_err(|_| unusable("sslkey does not fit sslcert"))?
        }
        _ => return Err(unusable("sslcert and sslkey must be given together")),
    };
    // A server requires this of `sslnegotiation=direct`.
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok(MakeRustlsConnect::new(config))
}

#[derive(Debug)]
struct Trust {
    roots: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

fn trust(verify: Verify, named: Option<&str>) -> Result<Option<Trust>, StoreError> {
    let usual = || Some(std::env::home_dir()?.join(".postgresql/root.crt")).filter(|f| f.exists());
    let file = match named {
        Some("system") => None,
        Some(file) => Some(file.into()),
        None => usual(),
    };
    let certificates = match (file, verify) {
        (Some(file), _) => certificates("sslrootcert", file)?,
        (None, Verify::Name) => rustls_native_certs::load_native_certs().certs,
        (None, Verify::Authority) => return Err(unusable("sslmode=verify-ca needs sslrootcert")),
        (None, Verify::IfRootsExist) => return Ok(None),
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.iter().cloned());
    Ok(Some(Trust { roots, certificates }))
}

fn certificates(
    parameter: &str,
    file: PathBuf,
) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    read.ok()
        .filter(|certificates| !certificates.is_empty())
        .ok_or_else(|| unusable(&format!("{parameter} is no readable certificate in PEM form")))
}

fn unusable(cause: &str) -> StoreError {
    StoreError::new(ErrorKind::Io, format!("TLS cannot be set up: {cause}."))
}

/// Each check is rustls's own. This only chooses which apply.
#[derive(Debug)]
struct Verifier {
    trust: Option<Trust>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let certificate = ParsedCertificate::try_from(end_entity)?;
        let algorithms = self.algorithms.all;
        match verify_server_cert_signed_by_trust_anchor(
            &certificate,
            &trust.roots,
            intermediates,
            now,
            algorithms,
        ) {
            // OpenSSL marks a self-signed certificate as an authority's, which rustls refuses from a
            // server once it has checked the dates. But this very certificate is trusted.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if trust.certificates.contains(end_entity) => {}
            signed => signed?,
        }
        if self.checks_name {
            verify_server_name(&certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
