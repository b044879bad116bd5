//! The flags for a subject that listens on a port.

use crate::harness::model::http::{Header, Headers, Service, Streamable};
use crate::harness::model::interface::Interface;
use crate::harness::model::mcp::Mcp;
use crate::harness::model::printable::excerpt;
use crate::harness::model::slot::marks::PATH;
use crate::harness::subjects::http::given;

#[derive(clap::Args)]
pub struct HttpFlags {
    /// Test the HTTP service that CMD starts on {port}. With --mcp, speak Streamable HTTP to it
    #[arg(long, requires = "command", conflicts_with_all = ["adapter", "function"])]
    http: bool,
    /// Probe this, and look for no routes: 'GET /download?name={path}', or @FILE with a raw request
    #[arg(long, value_name = "REQUEST", conflicts_with = "mcp")]
    request: Vec<String>,
    /// Send this with every request. Reports hold only its name
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The OpenAPI description: a file, or a path on the service [default: /openapi.json]
    #[arg(long, value_name = "FILE|PATH", conflicts_with = "mcp")]
    openapi: Option<String>,
    /// Where the MCP server answers [default: /mcp]
    #[arg(long, value_name = "PATH", requires = "mcp", requires = "http", value_parser = endpoint)]
    endpoint: Option<String>,
}

impl HttpFlags {
    /// `interface`, which the other flags or a report give, with what these say.
    pub fn apply(self, interface: Interface, is_mcp: bool) -> Result<Interface, String> {
        let header =
            |line: &String| given::header(line).map_err(|error| format!("--header: {error}"));
        let given: Vec<Header> = self.header.iter().map(header).collect::<Result<_, _>>()?;
        let has_service_flags = !self.request.is_empty() || self.openapi.is_some();
        match interface {
            Interface::Mcp(mcp)
                if (is_mcp || !self.http)
                    && (self.http || mcp.http.is_some())
                    && !has_service_flags =>
            {
                let (endpoint, earlier) =
                    mcp.http.map(|http| (http.endpoint, http.headers)).unzip();
                let endpoint = self.endpoint.or(endpoint).unwrap_or("/mcp".into());
                let http = Some(Streamable { endpoint, headers: headers(given, earlier)? });
                Ok(Interface::Mcp(Mcp { http, ..mcp }))
            }
            Interface::Http(earlier) => self.service(given, earlier),
            _ if self.http => self.service(given, Service::default()),
            _ if has_service_flags || !given.is_empty() => {
                Err("--request, --header and --openapi need --http".into())
            }
            other => Ok(other),
        }
    }

    fn service(self, given: Vec<Header>, earlier: Service) -> Result<Interface, String> {
        let service = Service {
            requests: if self.request.is_empty() { earlier.requests } else { self.request },
            headers: headers(given, Some(earlier.headers))?,
            openapi: self.openapi.or(earlier.openapi),
        };
        let headers = &service.headers.given;
        let is_dropped = |name: &str| given::DROPPED.contains(&name.to_lowercase().as_str());
        if let Some((name, _)) = headers.iter().find(|(name, _)| is_dropped(name)) {
            return Err(format!("--header: {name} cannot be set, as the harness decides it"));
        }
        if service.requests.is_empty() && headers.iter().any(|(_, value)| given::varies(value)) {
            return Err("a --header with a mark needs a request to go with, such as --request 'GET /download'".into());
        }
        for text in &service.requests {
            let named = |error| format!("--request '{}': {error}", excerpt(text, 80));
            if !given::parse(text, headers).map_err(named)?.has_mark(PATH) {
                return Err(named(format!("it has no {PATH}, which marks where the path goes")));
            }
        }
        Ok(Interface::Http(service))
    }
}

fn headers(given: Vec<Header>, earlier: Option<Headers>) -> Result<Headers, String> {
    match earlier {
        Some(Headers { names, .. }) if given.is_empty() && !names.is_empty() => Err(format!(
            "a report holds no value of --header, so give {} again",
            names.join(" and ")
        )),
        _ => Ok(Headers::new(given)),
    }
}

fn endpoint(text: &str) -> Result<String, &'static str> {
    let is_path = text.starts_with('/') && text.bytes().all(|byte| byte.is_ascii_graphic());
    if is_path {
        Ok(text.into())
    } else {
        Err("expected a path, such as /mcp. The harness picks the host")
    }
}
