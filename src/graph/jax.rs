//! The names that JAX writes into HLO and StableHLO, as its users would say them.

use std::borrow::Cow;

/// An `op_name` without its last part. Older JAX ends that part with parameters in brackets, which may hold
/// slashes, and XLA joins the names of merged instructions with semicolons.
pub fn scope_of(op_name: &str) -> &str {
    let path = &op_name[..memchr::memchr2(b';', b'[', op_name.as_bytes()).unwrap_or(op_name.len())];
    // Newer XLA writes what they share, and then `(rest of one:rest of another)`.
    let path = match path.strip_prefix('(') {
        Some(several) => several.split(':').next().unwrap_or(several),
        None => {
            let mut brackets = memchr::memchr_iter(b'(', path.as_bytes());
            brackets.find(|&at| path[..at].ends_with('/')).map_or(path, |at| &path[..at])
        }
    };
    let (scope, last) = path.rsplit_once('/').unwrap_or(("", path));
    // A call is named after its function, and that part may be the only one that says which pass it is in.
    if last.ends_with(')') && unnamed_pass(last).is_some() { path } else { scope }
}

/// `params/up/kernel`, of `params['params']['up']['kernel']`.
pub fn tree_path(key_path: &str) -> String {
    joined(key_path.split(['[', ']', '\'', '"', '\\', '.']))
}

/// The same, of what XLA makes of it in a name: `params__params____up____kernel__.1`.
pub fn mangled_tree_path(name: &str) -> Option<String> {
    let stem = without_serial(name);
    stem.ends_with("__").then(|| joined(stem.split("__").map(|part| part.trim_matches('_'))))
}

/// `add`, of `add.12`.
pub fn without_serial(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, serial)| serial.parse::<u64>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// An argument called `params` mostly holds a collection of that name, which is said once.
fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let mut parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    if matches!(parts[..], [argument, collection, ..] if argument == collection) {
        parts.remove(0);
    }
    parts.join("/")
}

/// Which pass of a training step a node belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Forward,
    Backward,
    /// Forward work that the backward pass does again, to save memory.
    Recomputed,
}

impl Phase {
    /// The last phase that a scope names.
    pub fn of(scope: &str) -> Option<Self> {
        scope.split('/').filter_map(|part| unwrapped(part).1).max()
    }

    pub fn name(self) -> &'static str {
        ["forward", "backward", "recomputed"][self as usize]
    }
}

/// The parts of a scope that the user named: `LM` and `attn`, of `jvp(LM)/while/body/attn`.
pub fn own_parts(scope: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_jaxs = |part: &str| {
        ["", "while", "body", "cond", "closed_call", "checkpoint", "remat", "rematted_computation", "pjit", "shard_map"]
            .contains(&part)
            || part.starts_with("branch_") && part.ends_with("_fun")
    };
    scope.split('/').map(|part| unwrapped(part).0).filter(move |part| !is_jaxs(part))
}

/// A scope without JAX's wrappers, unless it has nothing else.
pub fn plain_scope(scope: &str) -> Cow<'_, str> {
    let plain = own_parts(scope).collect::<Vec<_>>().join("/");
    if plain.is_empty() && Phase::of(scope).is_none() { scope.into() } else { plain.into() }
}

/// Whether a part of a scope is that of a whole jitted function.
pub fn is_jitted(part: &str) -> bool {
    part.starts_with("jit(") || part.starts_with("pjit(")
}

/// `jvp()`, for a part of a scope that is in the forward pass and in no scope of the user's: that, or `jvp(jit(log))`.
/// Likewise for the backward pass.
pub fn unnamed_pass(part: &str) -> Option<&'static str> {
    let (name, phase) = unwrapped(part);
    let pass = match phase? {
        Phase::Forward => "jvp()",
        Phase::Backward => "transpose(jvp())",
        Phase::Recomputed => return None,
    };
    (name.is_empty() || part.contains("jit(")).then_some(pass)
}

/// `LM` and backward, of `transpose(jvp(LM))`.
fn unwrapped(mut part: &str) -> (&str, Option<Phase>) {
    let mut phase = (part == "rematted_computation").then_some(Phase::Recomputed);
    while let Some((transform, inner)) = part.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        match transform {
            "jvp" => phase = phase.max(Some(Phase::Forward)),
            "transpose" => phase = phase.max(Some(Phase::Backward)),
            "jit" | "pjit" | "vmap" | "pmap" | "remat" | "checkpoint" => {}
            _ => break,
        }
        part = inner;
    }
    (part, phase)
}

#[test]
fn paths_and_scopes_read_as_their_users_wrote_them() {
    assert_eq!(tree_path(r"params[\'params\'][\'up\'][\'kernel\']"), "params/up/kernel");
    assert_eq!(tree_path("opt[0].mu['a']"), "opt/0/mu/a");
    assert_eq!(mangled_tree_path("params__params____Block_0____bias__.1").unwrap(), "params/Block_0/bias");
    assert_eq!(mangled_tree_path("Arg_11.1"), None);
    assert_eq!(["a/b/(k/sum:k/dot)", "(a/sum:b/dot)"].map(scope_of), ["a/b", "a"]);
    let read = |scope| (plain_scope(scope).into_owned(), Phase::of(scope));
    assert_eq!(read("transpose(jvp(LM))/while/body/attn"), ("LM/attn".into(), Some(Phase::Backward)));
    assert_eq!(read("checkpoint/rematted_computation"), ("".into(), Some(Phase::Recomputed)));
    assert_eq!([read("jit(_take)"), read("while/body")], [("_take".into(), None), ("while/body".into(), None)]);
}
