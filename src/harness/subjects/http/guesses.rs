//! Routes that no description names: the methods for files at each mount, and the links of the start
//! page. Each is only a thing to try. Experiments decide.

use std::borrow::Cow;
use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::http::{Body, Content, HOST, Route, USUAL_MOUNT, hole};
use crate::harness::model::slot::marks::{EXISTING, OTHER, PATH, SAMPLE, TEXT};

/// The prefixes under which files may be served, each with a slash at its end. The shortest come first.
pub(super) fn mounts(links: &[String]) -> Vec<String> {
    let paths = links.iter().filter_map(|link| link.split('?').next());
    let prefixes = paths.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]));
    let mut mounts: Vec<_> = prefixes.chain(["/"]).filter(|mount| is_fixed(mount)).collect();
    mounts.sort_by_key(|mount| (mount.matches('/').count(), *mount));
    mounts.dedup();
    mounts.extend((!mounts.contains(&USUAL_MOUNT)).then_some(USUAL_MOUNT));
    mounts.into_iter().map(String::from).collect()
}

/// Whether `route` holds no placeholder, and no name that the harness has planted.
pub(super) fn is_fixed(route: &str) -> bool {
    !route.contains(['{', '}'])
        && route.split('/').all(|name| name.split('.').next() != Some(SAMPLE))
}

fn guess(route: Route, schema: Value, given: Option<Value>) -> Entry {
    let entry = Entry::new(route.name(), Endpoint::Route(route.into()), schema, String::new());
    Entry { given, is_guess: true, ..entry }
}

/// `is_webdav` says whether the mount answers as WebDAV does. Many servers take any method for `GET`.
pub(super) fn at_mount(mount: &str, is_webdav: bool, links: &[String]) -> Vec<Entry> {
    // They show which extensions it serves.
    let prose: String = links
        .iter()
        .filter_map(|link| link.strip_prefix(mount))
        .map(|name| format!("{name} "))
        .collect();
    let entry = |method: &str, headers: &[(&str, &str)], arguments: Value| {
        let route = Route {
            method: method.into(),
            path: format!("{mount}{PATH}"),
            headers: headers.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
            body: if method == "PUT" {
                Body::Plain(Content::Text(TEXT.into()))
            } else {
                Body::None
            },
            keys: arguments.as_object().into_iter().flat_map(Map::keys).cloned().collect(),
            ..Route::default()
        };
        Entry { prose: prose.clone(), ..guess(route, json!({}), Some(arguments)) }
    };
    let mut entries = vec![entry("GET", &[], json!({"path": PATH}))];
    entries.extend(is_webdav.then(|| entry("PROPFIND", &[("Depth", "1")], json!({"path": PATH}))));
    entries.push(entry("PUT", &[], json!({"path": PATH, "text": TEXT})));
    entries.extend(["DELETE", "MKCOL"].map(|method| entry(method, &[], json!({"path": PATH}))));
    let destination = format!("http://{HOST}{mount}{}", hole("destination"));
    for method in ["MOVE", "COPY"] {
        for (from, to) in [(PATH, OTHER), (EXISTING, PATH)] {
            entries.push(entry(
                method,
                &[("Destination", &destination)],
                json!({"path": from, "destination": to}),
            ));
        }
    }
    entries
}

/// An entry for each name but the last in a link, as for `NAME` in `/files/NAME/raw`.
pub(super) fn within_paths(links: &[String]) -> Vec<Entry> {
    let mut routes = BTreeSet::new();
    for path in links.iter().filter_map(|link| link.split('?').next()) {
        let slashes: Vec<_> = path.match_indices('/').map(|(at, _)| at).collect();
        let around = slashes.windows(2).map(|pair| (&path[..=pair[0]], &path[pair[1]..]));
        let fixed =
            around.filter(|(before, after)| is_fixed(before) && !after.contains(['{', '}']));
        routes.extend(fixed.map(|(before, after)| format!("{before}{PATH}{after}")));
    }
    let entry = |path| {
        let route =
            Route { method: "GET".into(), path, keys: vec!["path".into()], ..Route::default() };
        guess(route, json!({}), Some(json!({"path": PATH})))
    };
    routes.into_iter().map(entry).collect()
}

/// The names in `query`, each with its value.
pub(super) fn examples_in(query: &str) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name, percent_decode_str(value).decode_utf8_lossy()))
}

/// An entry for each route that is linked with a query. The link's values are the examples.
pub(super) fn with_queries(links: &[String]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (path, query) in links.iter().filter_map(|link| link.split_once('?')) {
        let mut route = Route { method: "GET".into(), path: path.into(), ..Route::default() };
        let mut properties = Map::new();
        for (name, example) in examples_in(query) {
            if properties
                .insert(name.into(), json!({"type": "string", "examples": [example]}))
                .is_none()
            {
                route.query.push(format!("{name}={}", hole(name)));
                route.keys.push(name.into());
            }
        }
        let schema = json!({"properties": properties, "required": route.keys});
        let entry = guess(route, schema, None);
        if !properties.is_empty() && entries.iter().all(|known| known.endpoint != entry.endpoint) {
            entries.push(entry);
        }
    }
    entries
}
