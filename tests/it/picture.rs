//! Coloured terminal output as an SVG.

const LINE_HEIGHT: usize = 18;

pub fn svg(command: &str, output: &str) -> String {
    let text = format!("$ {command}\n{output}")
        .replace('&', "&amp;")
        .replace('<', "&lt;");
    let height = (text.lines().count() + 1) * LINE_HEIGHT + 8;
    let lines = text.lines().enumerate().map(|(index, line)| {
        format!(
            "<text x=\"14\" y=\"{}\" xml:space=\"preserve\">{}</text>\n",
            (index + 1) * LINE_HEIGHT + 6,
            spans(line)
        )
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"830\" height=\"{height}\" fill=\"#d8dee9\" font-size=\"13\" \
         font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#1b1f27\"/>\n{}</svg>\n",
        lines.collect::<String>()
    )
}

fn spans(line: &str) -> String {
    let mut parts = line.split("\u{1b}[");
    let plain = parts.next().unwrap_or_default().to_owned();
    parts
        .map(|part| part.split_once('m').unwrap())
        .fold(plain, |line, (code, text)| {
            let style = match code {
                "0" => return line + text,
                "1" => "font-weight=\"bold\" fill=\"#ffffff\"",
                "2" => "fill=\"#8b95a5\"",
                "31" => "fill=\"#ff6b6b\"",
                "32" => "fill=\"#8fd67a\"",
                "33" => "fill=\"#f2c55c\"",
                "36" => "fill=\"#6cc7e0\"",
                other => panic!("no style for code {other}"),
            };
            format!("{line}<tspan {style}>{text}</tspan>")
        })
}
