//! A bar chart of speed-ups, as SVG.

use std::fmt::Write;

/// A bar for each name, and a line at 1.
pub fn bars(title: &str, bars: &[(&str, f64)]) -> String {
    const LEFT: f64 = 120.0;
    let text = |raw: &str| raw.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let unit =
        460.0 / bars.iter().map(|bar| bar.1).filter(|ratio| ratio.is_finite()).fold(1.0, f64::max);
    let (bottom, title) = (40 + 24 * bars.len(), text(title));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='22' font-weight='bold'>{title}</text>\n",
        bottom + 24
    );
    for (&(name, ratio), y) in bars.iter().zip((40..).step_by(24)) {
        let (name, width, line) = (text(name), ratio * unit, y + 14);
        _ = writeln!(
            svg,
            "<text x='{}' y='{line}' text-anchor='end'>{name}</text>\
             <rect x='{LEFT}' y='{y}' width='{width:.1}' height='18' fill='#3b7cb8'/>\
             <text x='{:.1}' y='{line}'>{ratio:.2}x</text>",
            LEFT - 8.0,
            LEFT + width.max(unit) + 6.0
        );
    }
    let (one, label) = (LEFT + unit, bottom + 15);
    svg + &format!(
        "<path d='M{one:.1} 34V{bottom}' stroke='black' stroke-dasharray='3'/>\n\
         <text x='{one:.1}' y='{label}' text-anchor='middle'>1x</text>\n</svg>\n"
    )
}
