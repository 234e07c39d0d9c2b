//! A profile as XProf keeps it: planes, which are devices, of lines of events.
//!
//! A plane names its events and their stats only after all its lines. So events are summed by the numbers that stand
//! for those names, and the sums are named when the plane ends.

use std::borrow::Cow;

use memchr::memmem;
use prost::encoding::decode_varint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::profile::{EventSums, MODULES_LINE, Profile, Witness, without_program_id};
use crate::source::CompactSort;

const DAMAGED: &str = "this profile is damaged";
/// Longer strings are not the names of instructions or modules, and would tell too many events apart.
const MAX_NAME_BYTES: usize = 200;
const MAX_FIELD_BYTES: usize = 1 << 30;

/// A profile is a list of planes, and each begins with its name, perhaps after an id.
pub fn is_xplane(bytes: &[u8]) -> bool {
    let names: [&[u8]; 4] = [b"/host:", b"/device:", b"Task Environment", b"Host Threads"];
    let head = &bytes[..bytes.len().min(40)];
    head.starts_with(&[0x0a])
        && names.iter().any(|name| memmem::find(head, name).is_some_and(|at| at >= 2 && head[at - 2] == 0x12))
}

/// A module that a profile holds, as an `HloProto`.
pub struct ProfiledModule {
    pub name: String,
    pub proto: Vec<u8>,
}

/// The modules in a whole profile, those that took longest first, and their times unless none ran.
pub fn modules_of(bytes: &[u8]) -> Result<(Vec<ProfiledModule>, Profile), String> {
    let mut reader = XplaneReader { modules: Some(Vec::new()), ..XplaneReader::default() };
    reader.push(bytes)?;
    let mut modules = reader.modules.take().unwrap_or_default();
    let profile = if reader.is_whole() { reader.finish().unwrap_or_default() } else { reader.finish()? };
    let rank =
        |module: &ProfiledModule| profile.modules.iter().position(|it| it.module == module.name).unwrap_or(usize::MAX);
    modules.compact_sort_by_key(|module| (rank(module), std::cmp::Reverse(module.proto.len())));
    Ok((modules, profile))
}

#[derive(Default)]
pub struct XplaneReader {
    /// The start of a field whose end has not come yet.
    partial: Vec<u8>,
    /// How many bytes are left in the open plane, and in the open line of that.
    left: SmallVec<[u64; 2]>,
    plane: Plane,
    sums: EventSums,
    /// `None` unless they are wanted.
    modules: Option<Vec<ProfiledModule>>,
}

/// How many events of each kind there are, and their picoseconds.
type LineEvents = FxHashMap<EventKey, (u64, u64)>;

#[derive(Default)]
struct Plane {
    name: String,
    /// Each with its name and its events.
    lines: Vec<(String, LineEvents)>,
    events: FxHashMap<u64, EventMetadata>,
    /// Also the strings that stats refer to.
    stat_names: FxHashMap<u64, String>,
    /// The strings that stats have in place, each with a number from the top down.
    strings: FxHashMap<Vec<u8>, u64>,
}

/// The id of an event's metadata, and those of its stats that are strings.
type EventKey = (u64, SmallVec<[(u64, u64); 4]>);

#[derive(Default)]
struct EventMetadata {
    name: String,
    display_name: String,
    numbers: Vec<(u64, u64)>,
}

enum WireValue<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl XplaneReader {
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut partial = std::mem::take(&mut self.partial);
        partial.extend(if partial.is_empty() { &[] } else { bytes });
        let mut rest = if partial.is_empty() { bytes } else { &partial };
        while let Some(length) = self.step(rest)? {
            rest = &rest[length..];
        }
        let done = partial.len().saturating_sub(rest.len());
        self.partial = if partial.is_empty() {
            rest.into()
        } else if done == 0 {
            partial
        } else {
            partial.split_off(done)
        };
        if self.partial.len() > MAX_FIELD_BYTES { Err(DAMAGED.into()) } else { Ok(()) }
    }

    pub fn finish(self) -> Result<Profile, String> {
        if self.is_whole() { self.sums.finish() } else { Err("this profile is cut off".into()) }
    }

    fn is_whole(&self) -> bool {
        self.left.is_empty() && self.partial.is_empty()
    }

    /// Reads one field, or the start of a plane or a line, and gives its length. `None` if more bytes are needed.
    fn step(&mut self, bytes: &[u8]) -> Result<Option<usize>, String> {
        let (mut rest, depth) = (bytes, self.left.len());
        let opens = matches!((depth, bytes.first()), (0, Some(0x0a)) | (1, Some(0x1a)));
        let inner_length = opens.then(|| decode_varint(&mut rest).and_then(|_| decode_varint(&mut rest)).ok());
        let field = if opens { None } else { next_field(&mut rest)? };
        if field.is_none() && inner_length.flatten().is_none() {
            return if opens && bytes.len() > 11 { Err(DAMAGED.into()) } else { Ok(None) };
        }
        let length = bytes.len() - rest.len();
        for left in &mut self.left {
            *left = left.checked_sub(length as u64).ok_or(DAMAGED)?;
        }
        match (depth, field) {
            (1, None) => self.plane.lines.push(Default::default()),
            (1, Some((2, WireValue::Bytes(name)))) => self.plane.name = text(name).into(),
            (1, Some((4, WireValue::Bytes(entry)))) => self.read_event_metadata(entry)?,
            (1, Some((5, WireValue::Bytes(entry)))) => self.plane.read_stat_metadata(entry)?,
            (2, Some((2, WireValue::Bytes(name)))) => self.plane.lines.last_mut().ok_or(DAMAGED)?.0 = text(name).into(),
            (2, Some((4, WireValue::Bytes(event)))) => self.plane.read_event(event)?,
            _ => {}
        }
        self.left.extend(inner_length.flatten());
        while self.left.last() == Some(&0) {
            self.left.pop();
            if self.left.is_empty() {
                std::mem::take(&mut self.plane).add_to(&mut self.sums);
            }
        }
        Ok(Some(length))
    }

    fn read_event_metadata(&mut self, entry: &[u8]) -> Result<(), String> {
        let (id, fields) = map_entry(entry)?;
        let (mut metadata, mut proto) = (EventMetadata::default(), None);
        each_field(fields, |number, value| {
            match (number, value) {
                (2, WireValue::Bytes(name)) => metadata.name = text(&name[..name.len().min(MAX_NAME_BYTES)]).into(),
                (4, WireValue::Bytes(name)) => metadata.display_name = text(name).into(),
                (5, WireValue::Bytes(stat)) => match read_stat(stat)? {
                    (id, 3 | 4, WireValue::Number(number)) => metadata.numbers.push((id, number)),
                    (_, 6, WireValue::Bytes(bytes)) => proto = Some(bytes),
                    _ => {}
                },
                _ => {}
            }
            Ok(())
        })?;
        if let Some((modules, proto)) = self.modules.as_mut().zip(proto).filter(|_| self.plane.name == "/host:metadata")
        {
            modules.push(ProfiledModule { name: without_program_id(&metadata.name).into(), proto: proto.into() });
        }
        self.plane.events.insert(id, metadata);
        Ok(())
    }
}

impl Plane {
    fn read_stat_metadata(&mut self, entry: &[u8]) -> Result<(), String> {
        let (id, fields) = map_entry(entry)?;
        each_field(fields, |number, value| {
            if let (2, WireValue::Bytes(name)) = (number, value) {
                self.stat_names.insert(id, text(name).into());
            }
            Ok(())
        })
    }

    fn read_event(&mut self, event: &[u8]) -> Result<(), String> {
        let (mut key, mut duration) = (EventKey::default(), 0);
        each_field(event, |number, value| {
            match (number, value) {
                (1, WireValue::Number(id)) => key.0 = id,
                (3, WireValue::Number(picoseconds)) => duration = picoseconds,
                (4, WireValue::Bytes(stat)) => match read_stat(stat)? {
                    (id, 7, WireValue::Number(reference)) => key.1.push((id, reference)),
                    (id, 5, WireValue::Bytes(string)) if string.len() <= MAX_NAME_BYTES => {
                        key.1.push((id, self.number_of(string)))
                    }
                    _ => {}
                },
                _ => {}
            }
            Ok(())
        })?;
        let sum = self.lines.last_mut().ok_or(DAMAGED)?.1.entry(key).or_default();
        *sum = (sum.0 + 1, sum.1.saturating_add(duration));
        Ok(())
    }

    fn number_of(&mut self, string: &[u8]) -> u64 {
        let next = u64::MAX - self.strings.len() as u64;
        self.strings.get(string).copied().unwrap_or_else(|| *self.strings.entry(string.into()).or_insert(next))
    }

    fn add_to(mut self, sums: &mut EventSums) {
        self.stat_names.extend(self.strings.iter().map(|(string, &number)| (number, text(string).into())));
        let name = |id: &u64| self.stat_names.get(id).map_or("", String::as_str);
        let module_events = self.lines.iter().filter(|line| line.0 == MODULES_LINE).flat_map(|line| line.1.keys());
        let program_of = |module: &str| module.strip_suffix(')')?.rsplit_once('(')?.1.parse::<u64>().ok();
        let modules = module_events.filter_map(|key| self.events.get(&key.0));
        let modules: FxHashMap<u64, &str> = modules.filter_map(|it| Some((program_of(&it.name)?, &*it.name))).collect();
        for (line, events) in &self.lines {
            let witness = Witness::of(&self.name, line);
            for ((id, stats), &(count, picoseconds)) in events {
                let stat = |wanted| stats.iter().find(|stat| name(&stat.0) == wanted).map(|stat| name(&stat.1));
                let found = match self.events.get(id).filter(|_| witness == Witness::OpsLine) {
                    Some(EventMetadata { name: own, display_name, numbers }) => {
                        let program = numbers.iter().find(|stat| name(&stat.0) == "program_id");
                        let module = program.and_then(|stat| modules.get(&stat.1).copied());
                        Some((module, if display_name.is_empty() { &**own } else { display_name }))
                    }
                    None => stat("hlo_op").map(|op| (stat("hlo_module"), op)),
                };
                found.inspect(|(module, op)| sums.add(witness, module.unwrap_or_default(), op, count, picoseconds));
            }
        }
    }
}

/// Its metadata's id, and the number and the value of its other field.
fn read_stat(stat: &[u8]) -> Result<(u64, u64, WireValue<'_>), String> {
    let mut found = (0, 0, WireValue::Number(0));
    each_field(stat, |number, value| {
        match (number, value) {
            (1, WireValue::Number(id)) => found.0 = id,
            (number, value) => (found.1, found.2) = (number, value),
        }
        Ok(())
    })?;
    Ok(found)
}

fn map_entry(entry: &[u8]) -> Result<(u64, &[u8]), String> {
    Ok(match read_stat(entry)? {
        (key, _, WireValue::Bytes(value)) => (key, value),
        (key, ..) => (key, &[]),
    })
}

fn each_field<'a>(
    mut message: &'a [u8],
    mut visit: impl FnMut(u64, WireValue<'a>) -> Result<(), String>,
) -> Result<(), String> {
    while !message.is_empty() {
        let (number, value) = next_field(&mut message)?.ok_or(DAMAGED)?;
        visit(number, value)?;
    }
    Ok(())
}

/// `None` if the bytes end before the field does.
fn next_field<'a>(bytes: &mut &'a [u8]) -> Result<Option<(u64, WireValue<'a>)>, String> {
    let is_long = bytes.len() > 20;
    let mut varint = || decode_varint(bytes).map(Some).or(if is_long { Err(DAMAGED) } else { Ok(None) });
    let Some(key) = varint()? else { return Ok(None) };
    let length = match key & 7 {
        0 => return Ok(varint()?.map(|number| (key >> 3, WireValue::Number(number)))),
        1 => Some(8),
        2 => varint()?,
        5 => Some(4),
        _ => return Err(DAMAGED.into()),
    };
    Ok(length
        .and_then(|length| bytes.split_off(..length.try_into().ok()?))
        .map(|value| (key >> 3, WireValue::Bytes(value))))
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
