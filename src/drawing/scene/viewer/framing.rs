//! Where the camera goes when the scene or the selection changes.

use super::{Viewer, walk};
use crate::drawing::layout::{Point, Size};
use crate::drawing::scene::camera::{MARGIN, TOOLBAR};
use crate::drawing::scene::geometry::point;
use crate::drawing::scene::metrics::{PADDING, TOGGLE};
use crate::drawing::scene::{Camera, Rect, Scene};
use crate::drawing::view::ItemId;
use crate::source::CompactSort;

/// The least zoom at which a scene is shown whole, and the zoom at which a part of it is shown otherwise.
const LEGIBLE: f64 = 0.66;
const COMFORTABLE: f64 = 0.85;

impl Viewer {
    /// Shows an unrelated scene: all of it if its labels can then be read. Otherwise it shows the selection, the
    /// first fault or the top.
    pub fn start(&mut self, scene: &Scene, selected: Option<ItemId>) {
        *self = Self { screen: self.screen, camera: Camera::fitting(scene.size, self.screen), ..Self::default() };
        self.select(scene, selected);
        if self.camera.zoom < LEGIBLE {
            self.camera.zoom = COMFORTABLE;
            let focus = selected.or(scene.faulty.first().copied()).map(|item| scene.handle(item).centre());
            self.centre_on(scene, focus.unwrap_or_else(|| top_of(scene, self.projection().seen().height())));
        }
        self.first = Some(self.camera);
    }

    /// A first view that the user has not moved is chosen again.
    pub fn resize(&mut self, scene: &Scene, screen: Size) {
        if std::mem::replace(&mut self.screen, screen) != screen && self.first == Some(self.camera) {
            self.start(scene, self.selected());
        }
    }

    /// Shows `new`, an edit or a refold of `old`, so that what the user was looking at does not move.
    pub fn follow(&mut self, old: &Scene, new: &Scene, selected: Option<ItemId>) {
        let again = |item: ItemId| new.view.ids().find(|&other| new.view[other].identity == old.view[item].identity);
        let seen = self.projection().seen();
        let watched = self.selected().filter(|&item| old.handle(item).touches(seen));
        let central =
            || walk::nearest(old, old.view.ids().filter(|&item| !old.view[item].is_open()), self.camera.centre);
        let held = watched.into_iter().chain(central()).flat_map(|item| old.view.lineage(item));
        let mut anchors = self.anchor.into_iter().chain(held.map(|item| (item, old.handle(item).centre())));
        let Some((before, after, at)) = anchors.find_map(|(item, at)| Some((item, again(item)?, at))) else {
            // Stretches are known by their ends, which a small edit can move. The picture is then much the same.
            let is_alike = |old: f64, new: f64| old.max(new) < 1.5 * old.min(new);
            if !is_alike(old.size.height, new.size.height) || !is_alike(old.size.width, new.size.width) {
                return self.start(new, selected);
            }
            *self = Self { screen: self.screen, camera: self.camera, ..Self::default() };
            self.camera.confine(new.size, self.screen);
            return self.select(new, selected);
        };

        let (was_toggled, had_selection) = (self.anchor.is_some(), self.selected.is_some());
        let spot = self.projection().to_screen(at);
        *self = Self { screen: self.screen, camera: self.camera, ..Self::default() };
        self.camera.pin(carried(at, old.handle(before), new.handle(after)), spot, self.screen);
        self.camera.confine(new.size, self.screen);
        self.select(new, selected);
        if was_toggled {
            self.cursor = Some(after);
            if new.view[after].is_open() {
                self.frame(new.rect(after));
            }
        } else if let Some(item) = selected.filter(|_| !had_selection) {
            self.bring_into_view(new, item);
        }
    }

    /// Moves no more than it takes to show all of a frame, or else its top, at a zoom where it can be read.
    fn frame(&mut self, rect: Rect) {
        let fitting = Camera::fitting(Size { width: rect.width(), height: rect.height() }, self.screen).zoom;
        let (title, zoom) = (point(rect.centre().x, rect.top), self.camera.zoom);
        let spot = self.projection().to_screen(title);
        self.camera.zoom = if zoom < LEGIBLE { COMFORTABLE } else { zoom }.min(fitting).max(LEGIBLE);
        self.camera.pin(title, spot, self.screen);

        let (seen, room) = (self.projection().rect(rect), Rect::of_size(self.screen).grown(-MARGIN));
        let bottom = room.bottom - TOOLBAR;
        let across = match seen.width() <= room.width() {
            true => (room.left - seen.left).max(0.0) + (room.right - seen.right).min(0.0),
            false => room.centre().x - seen.centre().x,
        };
        self.camera.pan(across, (bottom - seen.bottom).min(0.0).max(room.top - seen.top));
    }

    /// Pans and zooms to the item, unless it can already be read where it is.
    pub fn bring_into_view(&mut self, scene: &Scene, item: ItemId) {
        let (handle, seen) = (scene.handle(item), self.projection().seen());
        let start = Rect { right: handle.right.min(handle.left + seen.width() / 2.0), ..handle };
        if self.camera.zoom < LEGIBLE * 0.75 {
            self.camera.zoom = COMFORTABLE;
        } else if seen.encloses(start) {
            return;
        }
        self.centre_on(scene, start.centre());
    }

    /// Centres the camera as near to `target` as it can without showing empty space beyond the scene.
    fn centre_on(&mut self, scene: &Scene, target: Point) {
        let along = |target: f64, scene: f64, screen: f64| {
            let reach = ((screen / 2.0 - 2.0 * MARGIN) / self.camera.zoom).max(0.0);
            if 2.0 * reach >= scene { scene / 2.0 } else { target.min(scene - reach).max(reach) }
        };
        self.camera.centre = point(
            along(target.x, scene.size.width, self.screen.width),
            along(target.y, scene.size.height, self.screen.height),
        );
    }
}

/// A point on the top border, above the middle one of the boxes on the first screen.
fn top_of(scene: &Scene, height: f64) -> Point {
    let centres = scene.view.ids().map(|item| scene.handle(item).centre());
    let mut xs: Vec<f64> = centres.filter(|centre| centre.y < height).map(|centre| centre.x).collect();
    xs.compact_sort_by(f64::total_cmp);
    point(xs.get(xs.len() / 2).copied().unwrap_or_default(), 0.0)
}

/// Maps `at` from a box's old rectangle to its new one. The chevron keeps its size, and the rest stretches.
fn carried(at: Point, old: Rect, new: Rect) -> Point {
    let (x, y) = (at.x - old.left, at.y - old.top);
    let x = if x < PADDING + TOGGLE { x } else { x * new.width() / old.width() };
    point(new.left + x, new.top + y * new.height() / old.height())
}
