//! What locations say: name scopes, Python stacks and the names of arguments.

use std::borrow::Cow;

use super::outline::{Member, MlirModule};
use super::syntax::{Location, MlirFile, Operation};
use crate::graph::{GraphId, NodeId, NodeRef, Origins, StackFrame, StackId};
use crate::source::Span;
use crate::source::wording::clipped;

const NAME_LENGTH: usize = 1000;
/// How many locations are looked at to find one op's name, or the frames that one call site adds.
const MAX_STEPS: usize = 32;

/// Such as `jit(f)/layer/dot_general`. JAX wraps it in the op's type, which ends in a colon. Where a call has been
/// inlined, the name of the call comes first.
pub fn op_name(file: &MlirFile, text: &str, location: u32) -> String {
    let (mut pending, mut parts) = (vec![location], Vec::new());
    for _ in 0..MAX_STEPS {
        match pending.pop().map(|location| file.locations[location as usize]) {
            Some(Location::Name(name, inner)) if name.text(text).ends_with(':') => pending.extend(inner),
            Some(Location::Name(name, inner)) if frame_of(file, text, name, inner).is_none() => {
                parts.push(unescaped(name.text(text)))
            }
            Some(Location::CallSite(callee, caller)) => pending.extend([callee, caller]),
            Some(_) => {}
            None => break,
        }
    }
    parts.join("/")
}

/// What the Python program calls a function's argument, unless the text has a name of its own for it.
pub fn argument_name<'a>(
    module: &'a MlirModule,
    text: &'a str,
    argument: &Operation,
    position: usize,
) -> Option<&'a str> {
    let number = module.file.results_of(argument).first()?.name.text(text).strip_prefix("%arg")?;
    module.file.owner(argument).filter(|owner| owner.family() == "func.func" && number.parse::<usize>().is_ok())?;
    match argument.location.map(|location| module.file.locations[location as usize]) {
        Some(Location::Name(name, None)) => Some(name.text(text)),
        _ => module.signature_attributes(text, argument, "arg_attrs", position)?.word("jax.arg_info"),
    }
}

pub fn origins(module: &MlirModule, text: &str) -> Origins {
    let (file, mut origins) = (&module.file, Origins::default());
    let mut stacks: Vec<Option<StackId>> = Vec::with_capacity(file.locations.len());
    for (&location, id) in file.locations.iter().zip(0..) {
        let (own, caller) = match location {
            Location::Name(name, Some(inner)) if frame_of(file, text, name, Some(inner)).is_none() => {
                (None, stacks[inner as usize])
            }
            Location::CallSite(callee, caller) => (Some(callee), stacks[caller as usize]),
            _ => (Some(id), None),
        };
        let frames = own.map(|own| frames(file, text, own)).unwrap_or_default();
        stacks.push(frames.into_iter().rev().fold(caller, |caller, frame| Some(origins.push(frame, caller))));
    }
    for ((_, members), graph) in module.graphs.iter().zip(0..) {
        for (&member, node) in members.iter().zip(0..) {
            if let Member::Op(op) = member
                && let Some(stack) = file.op(op).location.and_then(|location| stacks[location as usize])
            {
                origins.assign(NodeRef { graph: GraphId(graph), node: NodeId(node) }, stack);
            }
        }
    }
    origins
}

/// The innermost first.
fn frames(file: &MlirFile, text: &str, location: u32) -> Vec<StackFrame> {
    let (mut pending, mut frames) = (vec![location], Vec::new());
    let frame = |(path, line): (Span, u32), function: &str| StackFrame {
        file: unescaped(path.text(text)).into(),
        line,
        function: unescaped(function).into(),
    };
    for _ in 0..MAX_STEPS {
        match pending.pop().map(|location| file.locations[location as usize]) {
            Some(Location::File(path, line)) => frames.push(frame((path, line), "")),
            Some(Location::Name(name, inner)) => match frame_of(file, text, name, inner) {
                Some(place) => frames.push(frame(place, name.text(text))),
                None => pending.extend(inner),
            },
            Some(Location::CallSite(callee, caller)) => pending.extend([caller, callee]),
            Some(_) => {}
            None => break,
        }
    }
    frames
}

/// The file and the line, if a name is that of a Python function. The name of an op has a slash, or wraps something else.
fn frame_of(file: &MlirFile, text: &str, name: Span, inner: Option<u32>) -> Option<(Span, u32)> {
    let Location::File(path, line) = file.locations[inner? as usize] else { return None };
    (!name.text(text).bytes().take(NAME_LENGTH).any(|byte| byte == b'/')).then_some((path, line))
}

/// MLIR writes a quote, and each byte that is not printable ASCII, as a backslash and two hexadecimal digits.
pub fn unescaped(contents: &str) -> Cow<'_, str> {
    let contents = clipped(contents, NAME_LENGTH);
    if !contents.contains('\\') {
        return contents;
    }
    let (mut rest, mut bytes) = (contents.as_bytes(), Vec::new());
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, length) = match *rest {
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [b'\\', byte @ (b'\\' | b'"'), ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned().into(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
