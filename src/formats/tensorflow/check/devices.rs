//! The names of devices. The importer takes a name apart loosely, and the runtime reads it again more strictly.

use super::Checker;
use crate::formats::tensorflow::codes::INVALID_DEVICE;
use crate::graph::NodeId;
use crate::source::wording::clipped;
use crate::source::{Diagnostic, Severity};

/// The types that may be written without `device:`, in either case.
const SHORT_TYPES: [&str; 5] = ["cpu", "gpu", "tpu", "epu", "custom"];

#[derive(Default)]
struct DeviceName<'a> {
    job: Option<&'a str>,
    device_type: Option<&'a str>,
    has_negative_number: bool,
}

impl Checker<'_, '_> {
    pub fn check_device(&mut self, node: NodeId) {
        let device = &self.nodes[node.index()].def.device;
        if device.is_empty() {
            return;
        }
        let (severity, message) = match DeviceName::parse(device).map(|name| name.objection_at_run_time()) {
            Err(message) => (self.severity_in_main(), message),
            Ok(Some(message)) => (Severity::Warning, message),
            Ok(None) => return,
        };
        let error = Diagnostic::new(severity, INVALID_DEVICE, message).primary(device.span, "");
        self.report.remark(node, error.hint("a full name is `/job:worker/replica:0/task:0/device:GPU:0`"));
    }
}

impl<'a> DeviceName<'a> {
    /// The error is the reason why the importer refuses it.
    fn parse(text: &'a str) -> Result<Self, String> {
        let mut name = Self::default();
        for part in text.split('/').filter(|part| !part.is_empty()) {
            let is_short = |head: &str| SHORT_TYPES.iter().any(|short| short.eq_ignore_ascii_case(head));
            let mut words = part.split(':');
            match [(); 4].map(|()| words.next()) {
                [Some("job"), job @ Some(_), None, _] => name.job = job,
                [Some("replica" | "task"), Some(number), None, _] => name.read_number(number)?,
                [Some("device"), Some(kind), index @ Some(_), None] => name.read_device(kind, index)?,
                [Some(kind), index, None, _] if is_short(kind) => name.read_device(kind, index)?,
                [Some(""), ..] => {}
                _ => return Err(format!("`{}` is no part of a device's name", clipped(part, 40))),
            }
        }
        Ok(name)
    }

    fn read_device(&mut self, device_type: &'a str, index: Option<&str>) -> Result<(), String> {
        if self.device_type.replace(device_type).is_some() {
            return Err("a device's name has only one type".into());
        }
        index.filter(|&index| index != "*").map_or(Ok(()), |index| self.read_number(index))
    }

    /// Python's `int` reads it, which allows spaces, a sign and underscores.
    fn read_number(&mut self, written: &str) -> Result<(), String> {
        let number = written.trim();
        let mut groups = number.strip_prefix(['+', '-']).unwrap_or(number).split('_');
        if !groups.all(|digits| !digits.is_empty() && digits.chars().all(char::is_numeric)) {
            return Err(format!("a device's name needs a number in place of `{}`", clipped(written, 40)));
        }
        self.has_negative_number |= number.starts_with('-');
        Ok(())
    }

    fn objection_at_run_time(&self) -> Option<String> {
        let is_name = |word: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
            word == "*" || word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.chars().all(is_allowed)
        };
        if let Some(word) = [self.job, self.device_type].into_iter().flatten().find(|word| !is_name(word)) {
            return Some(format!("TensorFlow cannot place a node on a job or device called `{}`", clipped(word, 40)));
        }
        self.has_negative_number.then(|| "TensorFlow cannot place a node on a device with a negative number".into())
    }
}

#[test]
fn names_are_judged_as_the_importer_and_the_runtime_do() {
    let verdict = |text| DeviceName::parse(text).map(|name| name.objection_at_run_time().is_some()).ok();
    for text in ["", "/", "/job:w_1/replica:0/task:12/device:XLA_GPU:0", "gpu:1", "/CPU", "/device:GPU:*", "/job:*"] {
        assert_eq!(verdict(text), Some(false), "{text}");
    }
    for text in ["/job:1st", "/job:", "/device:GPU:-1", "/device::0"] {
        assert_eq!(verdict(text), Some(true), "{text}");
    }
    for text in ["/device:GPU:x", "/device:GPU", "/gpu:", "/gpu:0:1", "/task:*", "/job", "/JOB:a", "/cpu:0/gpu:0", "/a"]
    {
        assert_eq!(verdict(text), None, "{text}");
    }
}
