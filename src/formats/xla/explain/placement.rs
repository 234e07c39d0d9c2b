//! Which device holds which slice.

use super::devices::{self, DeviceMesh};
use super::{enclosed, numbers, without_spaces};
use crate::formats::xla::mesh::{Mesh, partition_spec};
use crate::graph::Dim;
use crate::graph::arithmetic::crossed;
use crate::source::CompactSort;
use crate::source::wording::{counted, grouped};

pub const MAX_LINES: usize = 16;
const MAX_DEVICES_IN_LINE: usize = 8;

/// How many parts each dimension is cut into, and the devices that hold each tile, in row-major order.
struct Tiling {
    parts: Vec<u64>,
    holders: Vec<Vec<u64>>,
}

/// Of one array, whose sharding is in HLO's notation. Gives at least one sentence.
pub fn leaf(written: &str, dims: &[Dim], is_partitioned: bool) -> Option<Vec<String>> {
    let written = without_spaces(written.split("metadata=").next()?);
    if let Some((_, device)) = written.split_once("device=").or(written.split_once("device_id=")) {
        return Some(vec![format!("Device {} holds all of it.", numbers(device).first()?)]);
    }
    let mut sentences = match tiling(&written) {
        Some(tiling) if tiling.holders.len() > 1 => tiling.sentences(dims, is_partitioned)?,
        None if written.contains("devices=") => return None,
        _ if written.contains("unknown") => vec!["The compiler is left to choose.".into()],
        _ if written.contains("manual") || written.contains("unreduced") => Vec::new(),
        _ => vec!["Every device holds all of it.".into()],
    };
    if written.contains("manual") {
        sentences
            .push("The program splits it by hand, so devices that seem to hold the same part hold their own.".into());
    }
    if written.contains("unreduced") {
        sentences.push("Devices that hold the same part hold partial results, which are still to be reduced.".into());
    }
    Some(sentences)
}

/// The same sharding as `P("data", None)`, by its own mesh or by the program's.
pub fn named(written: &str, rank: usize, mesh: Option<&Mesh>) -> Option<String> {
    let written = without_spaces(written.split("metadata=").next()?);
    let own =
        enclosed(&written, "mesh[", ']').filter(|_| !written.contains("device_ids")).and_then(|it| Mesh::of_axes(it.0));
    let mesh = own.as_ref().or(mesh)?;
    let Some(Tiling { parts, holders }) = tiling(&written) else {
        return written.trim_matches(['{', '}']).eq("replicated").then(|| partition_spec(vec![Vec::new(); rank]));
    };
    (parts.len() == rank && holders.iter().map(Vec::len).sum::<usize>() as u64 == mesh.device_count()).then_some(())?;
    // A step from the first device along an axis leads to a later tile in the one dimension that the axis cuts.
    let mut cuts = vec![Vec::new(); rank];
    for (name, size, stride) in mesh.strides() {
        let mut tile = holders.iter().position(|devices| devices.contains(&stride))? as u64;
        for dimension in (0..rank).rev() {
            cuts[dimension].extend((!tile.is_multiple_of(parts[dimension])).then_some((
                tile % parts[dimension],
                size,
                name,
            )));
            tile /= parts[dimension];
        }
    }
    cuts.iter()
        .zip(&parts)
        .all(|(axes, &parts)| axes.iter().map(|axis| axis.1).product::<u64>() == parts)
        .then_some(())?;
    cuts.iter_mut().for_each(|axes| axes.compact_sort_by_key(|axis| std::cmp::Reverse(axis.0)));
    Some(partition_spec(cuts.into_iter().map(|axes| axes.into_iter().map(|axis| axis.2).collect())))
}

fn tiling(written: &str) -> Option<Tiling> {
    if let Some((sizes, rest)) = enclosed(written, "devices=[", ']') {
        let mut parts = numbers(sizes);
        let subgroups = match enclosed(rest, "last_tile_dims={", '}') {
            Some((kinds, _)) => kinds.split_terminator(',').count(),
            None => usize::from(rest.contains("last_tile_dim_replicate")),
        };
        let copies = parts.split_off(parts.len().checked_sub(subgroups)?).into_iter().try_fold(1, u64::checked_mul)?;
        return Some(Tiling { parts, holders: in_groups(&devices::listed(rest)?, copies)? });
    }
    let (mesh, rest) = DeviceMesh::read(written)?;
    let lists = enclosed(rest, "[", ']')?.0.split('{').skip(1);
    let digits: Vec<_> = lists.map(|list| mesh.digits(list.split('}').next()?)).collect::<Option<_>>()?;
    let holders = mesh.along(&digits.concat())?;
    Some(Tiling {
        parts: digits.iter().map(|digits| digits.iter().map(|digit| digit.size).product()).collect(),
        holders,
    })
}

impl Tiling {
    fn sentences(&self, dims: &[Dim], is_partitioned: bool) -> Option<Vec<String>> {
        (dims.len() == self.parts.len()).then_some(())?;
        let extent = |(dim, &parts): (&Dim, &u64)| match dim.at_most()? {
            size if is_partitioned => Some((size, size.checked_mul(parts)?)),
            size => Some((size.div_ceil(parts), size)),
        };
        let (tile, whole): (Vec<u64>, Vec<u64>) = dims.iter().zip(&self.parts).map(extent).collect::<Option<_>>()?;
        let (parts, holders) = (crossed(&self.parts), counted(self.holders[0].len(), "device"));
        let mut sentences =
            vec![format!("It is cut into {parts} tiles of size {}, each on {holders}.", crossed(&tile))];
        if is_partitioned {
            sentences.push(format!(
                "The module is partitioned, so this shape is one tile of {}, padding included.",
                crossed(&whole)
            ));
        }
        for (holders, mut index) in self.holders.iter().zip(0..).take(MAX_LINES) {
            let mut ranges = vec![String::from(":"); tile.len()];
            for axis in (0..tile.len()).rev().filter(|&axis| self.parts[axis] > 1) {
                let [start, end] =
                    [0, 1].map(|end| (index % self.parts[axis] + end).saturating_mul(tile[axis]).min(whole[axis]));
                ranges[axis] = format!("{start}:{end}");
                index /= self.parts[axis];
            }
            sentences.push(format!("`[{}]` on {}", ranges.join(", "), members("device", holders)));
        }
        sentences.extend(remainder(self.holders.len(), MAX_LINES));
        Some(sentences)
    }
}

pub fn in_groups(devices: &[u64], size: u64) -> Option<Vec<Vec<u64>>> {
    Some(devices.chunks(usize::try_from(size).ok().filter(|&size| size > 0)?).map(Vec::from).collect())
}

/// `device 3`, `devices 0–15`, `devices 0, 2, 4`.
pub fn members(noun: &str, ids: &[u64]) -> String {
    match ids {
        [only] => format!("{noun} {only}"),
        [first, _, .., last] if ids.is_sorted_by(|a, b| a.checked_add(1) == Some(*b)) => {
            format!("{noun}s {first}–{last}")
        }
        _ => {
            let shown = ids.iter().take(MAX_DEVICES_IN_LINE).map(u64::to_string);
            format!("{noun}s {}", shown.chain(remainder(ids.len(), MAX_DEVICES_IN_LINE)).collect::<Vec<_>>().join(", "))
        }
    }
}

pub fn remainder(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("and {} more", grouped(total - shown)))
}
