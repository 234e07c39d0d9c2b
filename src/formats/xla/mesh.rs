//! The axes along which a program's devices are arranged, by the names that the program gave them.

use serde::{Deserialize, Serialize};

use super::explain::enclosed;

const MAX_AXES: usize = 16;

/// Devices are numbered in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub axes: Vec<(String, u64)>,
}

impl Mesh {
    /// As Shardy writes one: `#sdy.mesh<["data"=4, "model"=2]>`. `None` if there is none, or it reorders its devices.
    pub fn first_in(text: &str) -> Option<Self> {
        let mut written = memchr::memmem::find_iter(text.as_bytes(), "sdy.mesh").take(MAX_AXES);
        written.find_map(|at| {
            let (axes, rest) = enclosed(&text[at..text.floor_char_boundary(at + 1000)], "<[", ']')?;
            Self::of_axes(axes).filter(|_| rest.starts_with('>'))
        })
    }

    /// Of `"data"=4, "model"=2`. XLA's own `axis_0` is no name.
    pub fn of_axes(written: &str) -> Option<Self> {
        let axis = |axis: &str| {
            let (name, size) = axis.rsplit_once('=')?;
            let name = Some(name.trim_matches([' ', '"', '\'', '\\'])).filter(|name| !name.starts_with("axis_"))?;
            Some((name.to_owned(), size.trim().parse().ok().filter(|&size| size > 0)?))
        };
        Some(Self { axes: written.split(',').take(MAX_AXES).map(axis).collect::<Option<_>>()? })
    }

    /// Each axis with more than one device, and how far apart neighbours along it are.
    pub fn strides(&self) -> impl Iterator<Item = (&str, u64, u64)> {
        let stride = |at: usize| self.axes[at + 1..].iter().map(|axis| axis.1).fold(1, u64::saturating_mul).max(1);
        self.axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| axis.1 > 1)
            .map(move |(at, axis)| (&*axis.0, axis.1, stride(at)))
    }

    pub fn device_count(&self) -> u64 {
        self.axes.iter().map(|axis| axis.1).fold(1, u64::saturating_mul)
    }

    /// The axes along which the devices of any group differ.
    pub fn axes_of(&self, groups: &[Vec<u64>]) -> Vec<&str> {
        let varies = |size: u64, stride: u64| {
            groups.iter().any(|group| group.iter().any(|device| device / stride % size != group[0] / stride % size))
        };
        self.strides().filter(|&(_, size, stride)| varies(size, stride)).map(|axis| axis.0).collect()
    }
}

/// `P(None, "model", ("data", "expert"))`, of the axes that cut each dimension.
pub fn partition_spec<'a>(dimensions: impl IntoIterator<Item = Vec<&'a str>>) -> String {
    let dimension = |axes: Vec<&str>| match Vec::from_iter(axes.iter().map(|axis| format!("{axis:?}")))[..] {
        [] => "None".into(),
        [ref only] => only.clone(),
        ref several => format!("({})", several.join(", ")),
    };
    format!("P({})", dimensions.into_iter().map(dimension).collect::<Vec<_>>().join(", "))
}
