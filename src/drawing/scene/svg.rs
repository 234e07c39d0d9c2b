//! A scene as an SVG file, in which names stay text.

use std::fmt::Write;

use super::{Colour, FONT_FAMILY, Font, Path, Pen, Sheet, Surface};
use crate::drawing::layout::{Point, Size};

impl Sheet<'_> {
    pub fn to_svg(&self) -> String {
        let Size { width, height } = self.size();
        let mut svg = Svg(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"{FONT_FAMILY}\" stroke-linejoin=\"round\">\n"
        ));
        self.paint(&mut svg);
        svg.0 + "</svg>\n"
    }
}

/// Writing to a string cannot fail, so the results are dropped.
struct Svg(String);

impl Surface for Svg {
    fn fill(&mut self, path: &Path, colour: Colour) {
        let _ = writeln!(self.0, r#"<path fill="{colour}" d="{}"/>"#, path.data());
    }

    fn stroke(&mut self, path: &Path, Pen { colour, width, dash }: Pen) {
        let dashes = if dash > 0.0 { format!(r#" stroke-dasharray="{dash}""#) } else { String::new() };
        let data = path.data();
        let _ = writeln!(self.0, r#"<path fill="none" stroke="{colour}" stroke-width="{width}"{dashes} d="{data}"/>"#);
    }

    fn text(&mut self, text: &str, Point { x, y }: Point, Font { colour, size, is_bold }: Font) {
        let weight = if is_bold { r#" font-weight="600""# } else { "" };
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        let _ =
            writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" fill="{colour}" font-size="{size}"{weight}>{text}</text>"#);
    }
}
