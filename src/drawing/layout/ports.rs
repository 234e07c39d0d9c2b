//! Chooses where links leave the bottom of a box and enter the top of the next.

use super::Size;
use super::csr::Csr;
use super::layers::Layers;
use crate::source::CompactSort;

/// The distance between neighbouring ports, where the box is wide enough.
const PITCH: f64 = 14.0;
/// How far ports keep from a box's corners: when they are few, and when they are crowded.
const INSET: f64 = 30.0;
const CROWDED_INSET: f64 = 6.0;

/// The x of a link's two ends.
#[derive(Clone, Copy)]
pub struct Ends {
    pub upper: f64,
    pub lower: f64,
}

impl Ends {
    pub fn width(self) -> f64 {
        (self.upper - self.lower).abs()
    }
}

/// Each outlet has one port, and each link into a box has its own. Ports stand in the order of what they lead to,
/// so that links do not cross at a box, and slide along the box to let a link be upright.
pub fn attach(layers: &Layers, sizes: &[Size], xs: &[f64]) -> Vec<Ends> {
    let links = &layers.links;
    let mut ends: Vec<Ends> =
        links.iter().map(|link| Ends { upper: xs[link.upper as usize], lower: xs[link.lower as usize] }).collect();
    let leaving = Csr::of_positions(xs.len(), links.iter().map(|link| link.upper));
    let entering = Csr::of_positions(xs.len(), links.iter().map(|link| link.lower));
    let (mut ports, mut by_outlet) = (Vec::new(), Vec::new());

    for ((size, &centre), leaving) in sizes.iter().zip(xs).zip(leaving.iter()) {
        by_outlet.clear();
        by_outlet.extend(leaving);
        by_outlet.compact_sort_by_key(|&link: &u32| links[link as usize].outlet);
        let outlets: Vec<&[u32]> =
            by_outlet.chunk_by(|&a, &b| links[a as usize].outlet == links[b as usize].outlet).collect();
        ports.clear();
        ports.extend(
            outlets
                .iter()
                .zip(0..)
                .map(|(outlet, id)| Port { x: aim(centre, outlet.iter().map(|&link| ends[link as usize].lower)), id }),
        );
        spread(&mut ports, centre, size.width);
        for port in &ports {
            outlets[port.id as usize].iter().for_each(|&link| ends[link as usize].upper = port.x);
        }
    }
    for ((size, &centre), entering) in sizes.iter().zip(xs).zip(entering.iter()) {
        ports.clear();
        ports.extend(entering.iter().map(|&link| Port { x: ends[link as usize].upper, id: link }));
        spread(&mut ports, centre, size.width);
        ports.iter().for_each(|port| ends[port.id as usize].lower = port.x);
    }
    ends
}

struct Port {
    x: f64,
    id: u32,
}

/// Where an outlet would like to be: as near the box's centre as it can while above its targets.
fn aim(centre: f64, targets: impl Iterator<Item = f64> + Clone) -> f64 {
    let (left, right) = (targets.clone().fold(f64::INFINITY, f64::min), targets.fold(f64::NEG_INFINITY, f64::max));
    centre.max(left).min(right)
}

/// Moves ports from where they would like to be to distinct places on the box. The most central one moves least.
fn spread(ports: &mut [Port], centre: f64, width: f64) {
    ports.compact_sort_by(|a, b| a.x.total_cmp(&b.x));
    let offset = |index: &usize| (ports[*index].x - centre).abs();
    let Some(first) = (0..ports.len()).min_by(|a, b| offset(a).total_cmp(&offset(b))) else { return };
    let spaces = (ports.len() - 1) as f64;
    let widest = width / 2.0 - CROWDED_INSET.min(width / 4.0);
    let reach = (width / 2.0 - INSET.min(width / 4.0)).max(spaces * PITCH).min(widest);
    let pitch = PITCH.min(2.0 * reach / spaces.max(1.0));

    // Ports that want the same place share it evenly.
    let rivals = ports[first..].iter().take_while(|port| port.x == ports[first].x).count();
    ports[first].x -= (rivals - 1) as f64 * pitch / 2.0;
    for (index, port) in ports.iter_mut().enumerate() {
        let before = index as f64 * pitch;
        port.x = port.x.max(centre - reach + before).min(centre + reach - spaces * pitch + before);
    }
    for index in first + 1..ports.len() {
        ports[index].x = ports[index].x.max(ports[index - 1].x + pitch);
    }
    for index in (0..first).rev() {
        ports[index].x = ports[index].x.min(ports[index + 1].x - pitch);
    }
}
