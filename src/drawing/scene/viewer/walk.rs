//! Moving from box to box with the arrow keys.

use crate::drawing::layout::Point;
use crate::drawing::scene::Scene;
use crate::drawing::scene::geometry::distance;
use crate::drawing::view::ItemId;
use crate::source::CompactSort;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// Up and down follow edges. Left and right then choose among the other boxes that the last step could have reached.
#[derive(Default)]
pub struct KeyboardWalk {
    /// The boxes that the last step up or down could have reached, from left to right.
    choices: Vec<ItemId>,
}

impl KeyboardWalk {
    pub fn step(&mut self, scene: &Scene, from: ItemId, direction: Direction) -> Option<ItemId> {
        let among_choices = self.choices.iter().position(|&item| item == from);
        let chosen = match direction {
            Direction::Left => among_choices.and_then(|at| self.choices.get(at.checked_sub(1)?)),
            Direction::Right => among_choices.and_then(|at| self.choices.get(at + 1)),
            Direction::Up | Direction::Down => {
                self.choices = along_edges(scene, from, direction == Direction::Down);
                return nearest(scene, self.choices.iter().copied(), scene.handle(from).centre());
            }
        };
        chosen.copied().or_else(|| beside(scene, from, direction == Direction::Right))
    }
}

/// The users or the producers. Down also leads into an open item, and up out of it.
fn along_edges(scene: &Scene, from: ItemId, is_down: bool) -> Vec<ItemId> {
    let view = &scene.view;
    let ends = view.edges.iter().map(|edge| if is_down { (edge.from, edge.to) } else { (edge.to, edge.from) });
    let mut found: Vec<ItemId> = ends.filter(|&(near, far)| near == from && far != from).map(|(_, far)| far).collect();
    if is_down && view[from].is_open() {
        found = view.ids().filter(|&item| view[item].parent == Some(from)).collect();
    } else if !is_down && found.is_empty() {
        found.extend(view[from].parent);
    }
    found.compact_sort_by(|&a, &b| scene.rect(a).centre().x.total_cmp(&scene.rect(b).centre().x).then(a.cmp(&b)));
    found.dedup();
    found
}

fn beside(scene: &Scene, from: ItemId, is_right: bool) -> Option<ItemId> {
    let start = scene.handle(from);
    let is_that_way = |&item: &ItemId| {
        if is_right { scene.handle(item).left >= start.right } else { scene.handle(item).right <= start.left }
    };
    nearest(scene, scene.view.ids().filter(is_that_way), start.centre())
}

pub fn nearest(scene: &Scene, items: impl Iterator<Item = ItemId>, to: Point) -> Option<ItemId> {
    let measured = items.map(|item| (distance(scene.handle(item).centre(), to), item));
    measured.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
