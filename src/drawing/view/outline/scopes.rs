//! The scope in which each node is drawn. A scope is a path with `/` between its parts.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::drawing::view::open_graph::OpenGraph;
use crate::graph::{Node, NodeId, OpKind};
use crate::source::common_prefix;

const MAX_PARTS: usize = 24;

pub fn of_nodes<'a>(open: &OpenGraph<'a>) -> Vec<&'a str> {
    let capped =
        |path: &'a str| memchr::memchr_iter(b'/', path.as_bytes()).nth(MAX_PARTS).map_or(path, |end| &path[..end]);
    let mut distinct = FxHashMap::default();
    let scope = |node: &Node| *distinct.entry(node.scope).or_insert_with(|| capped(&open.model.names[node.scope]));
    let mut scopes: Vec<&str> = open.graph.nodes().iter().map(scope).collect();
    move_into_own_scopes(open, distinct.into_values(), &mut scopes);
    sink_into_neighbours_scopes(open, &mut scopes);
    scopes
}

/// The innermost scope that holds both.
pub fn shared<'a>(a: &'a str, b: &'a str) -> &'a str {
    if a.is_empty() || std::ptr::eq(a, b) {
        return a;
    }
    let alike = common_prefix(a.as_bytes(), b.as_bytes());
    let ends_a_part = |path: &str| path.as_bytes().get(alike).is_none_or(|&byte| byte == b'/');
    if ends_a_part(a) && ends_a_part(b) {
        return &a[..alike];
    }
    &a[..memchr::memrchr(b'/', &a.as_bytes()[..alike]).unwrap_or(0)]
}

/// The scope directly in `scope` that holds `path`, unless `path` is `scope` itself.
pub fn child<'a>(scope: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.as_bytes().get(scope.len() + 1..).or((path.len() > scope.len()).then_some(&[]))?;
    Some(memchr::memchr(b'/', rest).map_or(path, |length| &path[..scope.len() + 1 + length]))
}

/// `path` as seen from inside `scope`.
pub fn within<'p>(scope: &str, path: &'p str) -> &'p str {
    if path == scope {
        return path.rsplit('/').next().unwrap_or(path);
    }
    path.strip_prefix(scope).and_then(|rest| rest.strip_prefix('/')).filter(|rest| !rest.is_empty()).unwrap_or(path)
}

/// A variable `w` belongs with `w/read` and `w/Assign`.
fn move_into_own_scopes<'a>(open: &OpenGraph<'a>, distinct: impl Iterator<Item = &'a str>, scopes: &mut [&'a str]) {
    let mut known = FxHashSet::default();
    for mut scope in distinct {
        while !scope.is_empty() && known.insert(scope) {
            scope = &scope[..memchr::memrchr(b'/', scope.as_bytes()).unwrap_or(0)];
        }
    }
    for (node, scope) in open.graph.ids().zip(scopes) {
        if let Some(namesake) = known.get(open.name(node)).filter(|name| name.starts_with(*scope)) {
            *scope = namesake;
        }
    }
}

/// Compilers and gradient code add nodes outside the scopes of the nodes around them, which would draw as cycles
/// between groups. Each such node sinks into the scope that holds its neighbours. The graph's inputs stay.
fn sink_into_neighbours_scopes(open: &OpenGraph, scopes: &mut [&str]) {
    let is_input = |node: NodeId| match open.graph[node].kind {
        OpKind::Other => open.graph.inputs(node).is_empty(),
        kind => kind == OpKind::Input && !open.is_weight(node) || open.state.part(node).is_some(),
    };
    let holds = |outer: &str, inner: &str| shared(outer, inner).len() == outer.len();
    let mut strays = Vec::new();
    for &node in open.order.ordered().iter().rev().filter(|&&node| !is_input(node)) {
        let own = scopes[node.index()];
        let of_users = open.users.of(node).iter().map(|edge| scopes[edge.user.index()]).reduce(shared);
        if let Some(deeper) = of_users.filter(|scope| scope.len() > own.len() && holds(own, scope)) {
            strays.push((node, own));
            scopes[node.index()] = deeper;
        }
    }
    for &(node, own) in strays.iter().rev() {
        let producers = open.producers(node).filter(|&producer| !is_input(producer));
        let of_producers = producers.map(|producer| scopes[producer.index()]).filter(|scope| holds(own, scope));
        scopes[node.index()] = match of_producers.reduce(shared) {
            Some(scope) => shared(scope, scopes[node.index()]),
            None if own.is_empty() => scopes[node.index()],
            None => own,
        };
    }
}

#[test]
fn paths_are_compared_by_whole_parts() {
    assert_eq!(
        [shared("a/bc", "a/bd"), shared("a/b", "a/b/c"), shared("ab", "a"), shared("é", "è")],
        ["a", "a/b", "", ""]
    );
    assert_eq!([child("", "a/b"), child("", "é"), child("a", "a/b/c")], [Some("a"), Some("é"), Some("a/b")]);
    assert_eq!([child("a", "a"), child("", "")], [None, None]);
}
