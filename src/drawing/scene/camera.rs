//! From the scene's coordinates to the screen's, in CSS pixels.

use super::Rect;
use super::geometry::point;
use crate::drawing::layout::{Point, Size};

const CLOSEST: f64 = 4.0;
/// A small scene is not enlarged beyond this to fill the screen.
const CLOSEST_FIT: f64 = 1.2;
pub const MARGIN: f64 = 24.0;
/// The labels of edges reach this far to the left and right of a scene.
pub const SIDE_ROOM: f64 = 110.0;
/// More room at the bottom of the screen, where the buttons are.
pub const TOOLBAR: f64 = 28.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the scene in the middle of the screen.
    pub centre: Point,
    pub zoom: f64,
}

/// A camera and a screen. The two scales differ only in a minimap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub screen: Size,
    origin: Point,
    scale: Point,
}

impl Camera {
    pub fn fitting(scene: Size, screen: Size) -> Self {
        let ratio = |screen: f64, scene: f64| (screen - 2.0 * MARGIN).max(screen / 2.0).max(1.0) / scene.max(1.0);
        let zoom = ratio(screen.width, scene.width).min(ratio(screen.height - TOOLBAR, scene.height)).min(CLOSEST_FIT);
        Self { centre: Rect::of_size(scene).shifted(0.0, TOOLBAR / 2.0 / zoom).centre(), zoom }
    }

    pub fn project(self, screen: Size) -> Projection {
        let seen = Size { width: screen.width / self.zoom, height: screen.height / self.zoom };
        Projection { screen, origin: Rect::centred(self.centre, seen).corner(), scale: point(self.zoom, self.zoom) }
    }

    /// Moves so that `target` in the scene is at `spot` on the screen.
    pub fn pin(&mut self, target: Point, spot: Point, screen: Size) {
        let middle = Rect::of_size(screen).centre();
        self.centre = point(target.x - (spot.x - middle.x) / self.zoom, target.y - (spot.y - middle.y) / self.zoom);
    }

    /// Moves the picture by so many pixels.
    pub fn pan(&mut self, x: f64, y: f64) {
        self.centre = point(self.centre.x - x / self.zoom, self.centre.y - y / self.zoom);
    }

    /// Zooms by `factor`, keeping the point of the scene that is at `spot` on the screen in place.
    pub fn zoom_about(&mut self, spot: Point, factor: f64, scene: Size, screen: Size) {
        let target = self.project(screen).to_scene(spot);
        let farthest = (Self::fitting(scene, screen).zoom / 2.0).min(self.zoom);
        self.zoom = (self.zoom * factor).min(CLOSEST).max(farthest);
        self.pin(target, spot, screen);
    }

    /// Keeps a part of the scene on the screen, so that the user cannot lose it.
    pub fn confine(&mut self, scene: Size, screen: Size) {
        let confined = |centre: f64, scene: f64, screen: f64| {
            let reach = (screen / 2.0 - 2.0 * MARGIN).max(0.0) / self.zoom;
            centre.max(-reach).min(scene + reach)
        };
        self.centre.x = confined(self.centre.x, scene.width, screen.width);
        self.centre.y = confined(self.centre.y, scene.height, screen.height);
    }
}

impl Projection {
    /// All of a scene, at its actual size, on a screen of just the size that it needs.
    pub fn whole(scene: Size) -> Self {
        let camera = Camera { centre: Rect::of_size(scene).centre(), zoom: 1.0 };
        camera.project(Size {
            width: (scene.width + 2.0 * SIDE_ROOM).ceil(),
            height: (scene.height + 2.0 * MARGIN).ceil(),
        })
    }

    /// All of a scene in at most `room`. A sliver is stretched until it can be seen and clicked.
    pub fn miniature(scene: Size, room: Size) -> Self {
        let (width, height) = (scene.width + 2.0 * MARGIN, scene.height + 2.0 * MARGIN);
        let zoom = (room.width / width).min(room.height / height);
        let length = |length: f64, room: f64| (length * zoom).max(room / 3.0).round();
        let screen = Size { width: length(width, room.width), height: length(height, room.height) };
        Self { screen, origin: point(-MARGIN, -MARGIN), scale: point(screen.width / width, screen.height / height) }
    }

    pub fn zoom(&self) -> f64 {
        self.scale.x.min(self.scale.y)
    }

    pub fn to_screen(self, at: Point) -> Point {
        point((at.x - self.origin.x) * self.scale.x, (at.y - self.origin.y) * self.scale.y)
    }

    pub fn to_scene(self, at: Point) -> Point {
        point(at.x / self.scale.x + self.origin.x, at.y / self.scale.y + self.origin.y)
    }

    pub fn rect(&self, rect: Rect) -> Rect {
        let size = Size { width: rect.width() * self.scale.x, height: rect.height() * self.scale.y };
        Rect::at(self.to_screen(rect.corner()), size)
    }

    /// The part of the scene that is on the screen.
    pub fn seen(&self) -> Rect {
        Rect::at(
            self.origin,
            Size { width: self.screen.width / self.scale.x, height: self.screen.height / self.scale.y },
        )
    }
}
