//! A canvas as a [`Surface`], and the display that it is shown on.

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, Path2d};

use crate::drawing::layout::{Point, Size};
use crate::drawing::scene::{Colour, FONT_FAMILY, Font, Palette, Path, Pen, Picture, Surface};

#[derive(Clone, Copy, PartialEq)]
pub struct Display {
    pub palette: &'static Palette,
    /// Device pixels to a CSS pixel.
    pub density: f64,
}

/// Follows the system's theme, the browser's zoom, and moves between screens.
pub fn watch_display() -> ReadSignal<Display> {
    let dark = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let query = dark.clone();
    let measure = move || Display {
        palette: if query.as_ref().is_some_and(|dark| dark.matches()) { &Palette::DARK } else { &Palette::LIGHT },
        density: window().device_pixel_ratio(),
    };
    let (display, set_display) = signal(measure());
    let update = Closure::<dyn Fn()>::new(move || set_display.set(measure())).into_js_value();
    dark.inspect(|dark| dark.set_onchange(Some(update.unchecked_ref())));
    Effect::new(move || {
        let unchanged = window().match_media(&format!("(resolution: {}dppx)", display.get().density));
        unchanged.ok().flatten().inspect(|unchanged| unchanged.set_onchange(Some(update.unchecked_ref())));
    });
    display
}

/// Gives the canvas the picture's size, at `density` pixels to each of the picture's, and paints it.
pub fn paint(canvas: &HtmlCanvasElement, picture: &Picture, density: f64) {
    paint_with(canvas, picture.size(), density, &|surface| picture.paint(surface));
}

pub fn paint_with(canvas: &HtmlCanvasElement, size: Size, density: f64, paint: &dyn Fn(&mut dyn Surface)) {
    let [width, height] = [size.width, size.height].map(|length| (length * density).round() as u32);
    let Some(context) = canvas.get_context("2d").ok().flatten().filter(|_| width > 0 && height > 0) else { return };
    // Setting a size allocates, even if it is the same.
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    let context: CanvasRenderingContext2d = context.unchecked_into();
    context
        .set_transform(f64::from(width) / size.width, 0.0, 0.0, f64::from(height) / size.height, 0.0, 0.0)
        .unwrap_throw();
    context.set_line_join("round");
    paint(&mut Canvas { context, font: None });
}

/// A new canvas, outside the page.
pub fn blank() -> HtmlCanvasElement {
    document().create_element("canvas").unwrap_throw().unchecked_into()
}

pub fn painted(picture: &Picture, density: f64) -> HtmlCanvasElement {
    let canvas = blank();
    paint(&canvas, picture, density);
    canvas
}

struct Canvas {
    context: CanvasRenderingContext2d,
    /// The font that the context is set up for.
    font: Option<Font>,
}

impl Surface for Canvas {
    fn fill(&mut self, path: &Path, colour: Colour) {
        self.font = None;
        self.context.set_fill_style_str(&colour.to_string());
        self.context.fill_with_path_2d(&Path2d::new_with_path_string(path.data()).unwrap_throw());
    }

    fn stroke(&mut self, path: &Path, Pen { colour, width, dash }: Pen) {
        let dashes = if dash > 0.0 { Array::of1(&dash.into()) } else { Array::new() };
        self.context.set_line_dash(&dashes).unwrap_throw();
        self.context.set_line_width(width);
        self.context.set_stroke_style_str(&colour.to_string());
        self.context.stroke_with_path(&Path2d::new_with_path_string(path.data()).unwrap_throw());
    }

    fn text(&mut self, text: &str, start: Point, font: Font) {
        if self.font.replace(font) != Some(font) {
            self.context.set_font(&format!(
                "{} {:.2}px {FONT_FAMILY}",
                if font.is_bold { 600 } else { 400 },
                font.size
            ));
            self.context.set_fill_style_str(&font.colour.to_string());
        }
        self.context.fill_text(text, start.x, start.y).unwrap_throw();
    }
}
