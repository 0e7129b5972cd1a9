//! A layout as a picture.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;

use super::{Layout, MemberKind};

impl Layout {
    /// An SVG picture, with a line for each member. Its bar shows where the member lies in the buffer,
    /// and the padding after it in grey.
    pub fn to_svg(&self) -> String {
        const BAR: f64 = 400.0;
        let text = |raw: &str| raw.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let label = |member: &super::Member| format!("{}: {}", member.name, member.type_name);
        let longest = self.members().iter().map(|member| label(member).chars().count()).max();
        let (left, per_byte) = (20 + 8 * longest.unwrap_or(0), BAR / self.bytes().max(1) as f64);
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='monospace' font-size='13'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <text x='10' y='20' font-weight='bold'>{} rows in {} bytes, aligned to {}</text>\n",
            left + BAR as usize + 420,
            44 + 20 * self.members().len(),
            self.rows(),
            self.bytes(),
            self.align(),
        );
        for (member, y) in self.members().iter().zip((34..).step_by(20)) {
            let (x, line) = (left as f64 + member.offset as f64 * per_byte, y + 12);
            // Even a scalar among a million rows stays visible.
            let values = (member.size as f64 * per_byte).max(1.0);
            let colour = if member.kind == MemberKind::Scalar { "#d9822b" } else { "#3b7cb8" };
            _ = writeln!(
                svg,
                "<text x='10' y='{line}'>{}</text>\
                 <rect x='{x:.1}' y='{y}' width='{:.1}' height='16' fill='#ccc'/>\
                 <rect x='{x:.1}' y='{y}' width='{values:.1}' height='16' fill='{colour}'/>\
                 <text x='{}' y='{line}'>{} bytes and {} of padding at {}</text>",
                text(&label(member)),
                (member.size + member.padding) as f64 * per_byte,
                left + BAR as usize + 10,
                member.size,
                member.padding,
                member.offset,
            );
        }
        svg + "</svg>\n"
    }
}
