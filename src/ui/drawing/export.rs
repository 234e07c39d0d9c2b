//! The drawing as a file, folded as it is on the screen and in the screen's theme.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::board::Board;
use super::canvas;
use crate::drawing::layout::Size;
use crate::drawing::scene::{Crop, Sheet};
use crate::ui::browser::download;

/// What every browser's canvas can hold.
const MAX_SIDE_LENGTH: f64 = 16_000.0;
const MAX_PIXELS: f64 = 16_000_000.0;
const DENSITY: f64 = 2.0;
const MIN_DENSITY: f64 = 0.7;

pub fn svg(board: Board, file_name: &str, crop: Crop) {
    if let Some(shown) = board.shown.get_untracked() {
        let (palette, overlay) = (board.display.get_untracked().palette, board.overlay.get_untracked());
        let svg = Sheet::new(&shown.scene, palette, &overlay, crop).to_svg();
        download::save(&renamed(file_name, "svg"), svg.as_bytes(), "image/svg+xml");
    }
}

/// If its labels would be too small to read, it is cropped to the screen.
pub fn png(board: Board, file_name: &str, crop: Crop) {
    let Some(shown) = board.shown.get_untracked() else { return };
    let (palette, overlay) = (board.display.get_untracked().palette, board.overlay.get_untracked());
    let sheet = |crop| Sheet::new(&shown.scene, palette, &overlay, crop);
    let Size { width, height } = sheet(crop).size();
    let (sheet, density) = match (MAX_SIDE_LENGTH / width.max(height)).min((MAX_PIXELS / (width * height)).sqrt()) {
        ..MIN_DENSITY => (sheet(Crop::Screen(board.viewer.read_untracked().projection())), DENSITY),
        density => (sheet(crop), density.min(DENSITY)),
    };
    let canvas = canvas::blank();
    canvas::paint_with(&canvas, sheet.size(), density, &|surface| sheet.paint(surface));
    let name = renamed(file_name, "png");
    let save = Closure::once_into_js(move |blob: JsValue| download::save_content(&name, &blob, "image/png"));
    canvas.to_blob(save.unchecked_ref()).unwrap_throw();
}

fn renamed(file_name: &str, extension: &str) -> String {
    format!("{}.{extension}", download::stem(file_name))
}
