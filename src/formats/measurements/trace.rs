//! A profile in Chrome's trace format: `perfetto_trace.json` and `*.trace.json`.

use std::borrow::Cow;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::profile::{EventSums, MODULES_LINE, OPS_LINE, Profile, Witness};

const MAX_EVENT_BYTES: usize = 1 << 26;
/// The file's object, and the list in that.
const EVENT_DEPTH: usize = 2;

pub struct TraceReader {
    /// The start of an event whose end has not come yet.
    partial: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// Most events are of no interest, and are never parsed.
    marks: [Finder<'static>; 2],
    /// By process and thread. A process has its own name under no thread.
    names: FxHashMap<(i64, Option<i64>), String>,
    has_ops_line: bool,
    /// For each process, the module that starts at each time.
    module_runs: FxHashMap<i64, Vec<(f64, String)>>,
    sums: EventSums,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TraceEvent<'a> {
    ph: Option<char>,
    pid: i64,
    tid: Option<i64>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    /// In microseconds.
    ts: f64,
    dur: f64,
    #[serde(borrow)]
    args: TraceArguments<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TraceArguments<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    hlo_module: Cow<'a, str>,
    #[serde(borrow)]
    hlo_op: Cow<'a, str>,
}

impl TraceReader {
    pub fn new() -> Self {
        let (partial, names, module_runs, sums) = Default::default();
        let marks = ["\"hlo_op\"", "_name\""].map(Finder::new);
        Self {
            partial,
            depth: 0,
            is_in_string: false,
            is_escaped: false,
            marks,
            names,
            has_ops_line: false,
            module_runs,
            sums,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        let (mut at, mut start) = (0, 0);
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                b'"' => self.is_in_string = !self.is_in_string,
                b'\\' => self.is_escaped = true,
                _ if self.is_in_string => at += memchr::memchr2(b'"', b'\\', &bytes[at..]).unwrap_or(bytes.len() - at),
                b'{' | b'[' => {
                    start = if self.depth == EVENT_DEPTH { at - 1 } else { start };
                    self.depth += 1;
                }
                b'}' | b']' => {
                    self.depth =
                        self.depth.checked_sub(1).ok_or("this profile is damaged: it closes a bracket too many")?;
                    if self.depth == EVENT_DEPTH && byte == b'}' {
                        let mut event = std::mem::take(&mut self.partial);
                        event.extend(if event.is_empty() { &[] } else { &bytes[start..at] });
                        self.read(if event.is_empty() { &bytes[start..at] } else { &event })?;
                    }
                }
                _ => {}
            }
        }
        self.partial.extend(if self.depth > EVENT_DEPTH { &bytes[start..] } else { &[] });
        if self.partial.len() > MAX_EVENT_BYTES {
            Err("this profile is damaged: an event never ends".into())
        } else {
            Ok(())
        }
    }

    pub fn finish(self) -> Result<Profile, String> {
        if self.depth > 0 { Err("this profile is cut off".into()) } else { self.sums.finish() }
    }

    fn read(&mut self, event: &[u8]) -> Result<(), String> {
        if !self.has_ops_line && self.marks.iter().all(|mark| mark.find(event).is_none()) {
            return Ok(());
        }
        let event: TraceEvent =
            serde_json::from_slice(event).map_err(|error| format!("this profile has a damaged event: {error}"))?;
        let TraceEvent { ph, pid, tid, name, ts, dur, args } = event;
        if ph == Some('M') && ["process_name", "thread_name"].contains(&&*name) {
            self.has_ops_line |= args.name == OPS_LINE;
            self.names.insert((pid, tid.filter(|_| name == "thread_name")), args.name.into());
            return Ok(());
        }
        let [process, thread] = [None, tid].map(|tid| self.names.get(&(pid, tid)).map_or("", String::as_str));
        let (witness, picoseconds) = (Witness::of(process, thread), (dur * 1e6).round() as u64);
        match witness {
            _ if ph != Some('X') => {}
            _ if thread == MODULES_LINE => self.module_runs.entry(pid).or_default().push((ts, name.into())),
            Witness::OpsLine => {
                let runs = self.module_runs.get(&pid).map_or(&[][..], Vec::as_slice);
                let module = runs[..runs.partition_point(|run| run.0 <= ts)].last().map_or("", |run| &run.1);
                self.sums.add(witness, module, &name, 1, picoseconds);
            }
            _ if args.hlo_op.is_empty() => {}
            _ => self.sums.add(witness, &args.hlo_module, &args.hlo_op, 1, picoseconds),
        }
        Ok(())
    }
}
