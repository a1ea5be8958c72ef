//! Coloured terminal output as an SVG.

const LINE_HEIGHT: usize = 18;

/// A picture of a terminal that shows the command and its output.
pub fn svg(command: &str, output: &str) -> String {
    let text = format!("$ {command}\n{output}")
        .replace('&', "&amp;")
        .replace('<', "&lt;");
    let height = (text.lines().count() + 1) * LINE_HEIGHT + 8;

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"830\" height=\"{height}\" \
         fill=\"#d8dee9\" font-size=\"13\" \
         font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n"
    );
    svg += "<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#1b1f27\"/>\n";

    for (index, line) in text.lines().enumerate() {
        let y = (index + 1) * LINE_HEIGHT + 6;
        let spans = styled_spans(line);
        svg += &format!("<text x=\"14\" y=\"{y}\" xml:space=\"preserve\">{spans}</text>\n");
    }

    svg + "</svg>\n"
}

/// Replaces the ANSI escape sequences of a line with `tspan` elements.
fn styled_spans(line: &str) -> String {
    let mut parts = line.split("\u{1b}[");
    let mut spans = parts.next().unwrap_or_default().to_owned();

    for part in parts {
        let (code, text) = part.split_once('m').unwrap();
        match style_of(code) {
            Some(style) => spans += &format!("<tspan {style}>{text}</tspan>"),
            None => spans += text,
        }
    }
    spans
}

/// The SVG attributes for an ANSI code. `None` for the code that resets the style.
fn style_of(code: &str) -> Option<&'static str> {
    match code {
        "0" => None,
        "1" => Some(r##"font-weight="bold" fill="#ffffff""##),
        "2" => Some(r##"fill="#8b95a5""##),
        "31" => Some(r##"fill="#ff6b6b""##),
        "32" => Some(r##"fill="#8fd67a""##),
        "33" => Some(r##"fill="#f2c55c""##),
        "36" => Some(r##"fill="#6cc7e0""##),
        other => panic!("no style for code {other}"),
    }
}
