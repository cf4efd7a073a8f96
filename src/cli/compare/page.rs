//! The HTML page: one file, with no script and nothing to fetch.

use std::fmt::{self, Display, Formatter};

use analysis::words::printable;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;

use super::{png, report};
use crate::Log;
use crate::compare::{Comparison, Figures};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn escaped(text: &str) -> String {
    printable(text).to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Escaped, with what stands in backticks set as code.
pub fn prose(text: &str) -> String {
    let part = |(at, part)| if at % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) };
    text.split('`').enumerate().map(part).collect()
}

/// `name` is that of what was drawn.
pub fn html(name: &str, comparison: &Comparison, warnings: &Log) -> Result<String, String> {
    let encoded = comparison.pictures.iter().map(png::encode).collect::<Result<Vec<_>, _>>()?;
    let page = fmt::from_fn(|f| {
        write_head(f, &format!("{name}: 16 bits against 32"))?;
        writeln!(f, "<main>\n<section>")?;
        write_pictures(f, "16 bits", &comparison.figures, &encoded)?;
        write_table(f, "Error", report::figures(&comparison.figures).iter().map(|(name, figure)| (*name, figure)))?;
        write_list(f, "Notes", report::notes(comparison).map(prose))?;
        write_list(f, "Frames", report::frames(comparison).map(|text| escaped(&text)))?;
        write_list(f, "Programs at fault", report::programs(comparison).map(|text| escaped(&text)))?;
        let blamed = comparison.lines.iter().enumerate().map(|(rank, line)| {
            let link = format!("<a href=\"#at{rank}\">{}</a>", escaped(&line.place()));
            format!("{link}, {:.0}%: {}", 100.0 * line.share, prose(&line.text))
        });
        write_list(f, "Where it arises", blamed)?;
        let help =
            |help: &Option<String>| help.as_ref().map_or_else(String::new, |help| format!(". To cure it, {help}."));
        let warned =
            warnings.messages().iter().map(|it| prose(&format!("{}: {}{}", it.place, it.text, help(&it.help))));
        write_list(f, "Warnings", warned)?;
        write_table(f, "Inputs", comparison.inputs.iter().map(|(name, value)| (name.as_str(), value)))?;
        writeln!(f, "</section>\n<section class=\"source\">")?;
        write_source(f, comparison)?;
        writeln!(f, "</section>\n</main>\n</html>")
    });
    Ok(page.to_string())
}

pub fn write_head(f: &mut Formatter<'_>, title: &str) -> fmt::Result {
    let title = escaped(title);
    writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(f, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
    writeln!(f, "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">")?;
    writeln!(f, "<title>{title}</title>\n<style>\n{}</style>\n<h1>{title}</h1>", include_str!("page.css"))
}

/// `second` is the caption of the picture that is compared with the 32-bit one.
pub fn write_pictures(f: &mut Formatter<'_>, second: &str, figures: &Figures, encoded: &[Vec<u8>]) -> fmt::Result {
    let difference = format!("Difference: white is {:.0}/255", figures.full_scale() * 255.0);
    writeln!(f, "<div class=\"pictures\">")?;
    for (caption, png) in ["32 bits", second, &difference].iter().zip(encoded) {
        let data = Base64Display::new(png, &STANDARD);
        writeln!(
            f,
            "<figure><img alt=\"{caption}\" src=\"data:image/png;base64,{data}\"><figcaption>{caption}</figcaption></figure>"
        )?;
    }
    writeln!(
        f,
        "<label><input type=\"checkbox\"> Enlarge. Magenta is NaN or unfinished; grey is not drawn.</label>\n</div>"
    )
}

pub fn write_table<'t>(
    f: &mut Formatter<'_>,
    heading: &str,
    rows: impl Iterator<Item = (&'t str, &'t String)>,
) -> fmt::Result {
    let rows: String =
        rows.map(|(name, value)| format!("<tr><th>{}</th><td>{}</td></tr>\n", escaped(name), escaped(value))).collect();
    if rows.is_empty() { Ok(()) } else { writeln!(f, "<h2>{heading}</h2>\n<table>\n{rows}</table>") }
}

pub fn write_list(f: &mut Formatter<'_>, heading: &str, items: impl Iterator<Item: Display>) -> fmt::Result {
    let items: String = items.map(|item| format!("<li>{item}</li>\n")).collect();
    if items.is_empty() { Ok(()) } else { writeln!(f, "<h2>{heading}</h2>\n<ul>\n{items}</ul>") }
}

fn write_source(f: &mut Formatter<'_>, comparison: &Comparison) -> fmt::Result {
    for file in &comparison.files {
        if comparison.files.len() > 1 || !comparison.frames.is_empty() {
            writeln!(f, "<div><h2>{}</h2></div>", escaped(&file.name))?;
        }
        for line in &file.lines {
            let number = format!("<span class=\"number\">{}</span>", line.number);
            let Some((rank, marked)) = line.blame.clone() else {
                writeln!(f, "<div>{number}{}</div>", escaped(&line.text))?;
                continue;
            };
            let blamed = &comparison.lines[rank];
            let before = escaped(&line.text[..marked.start]);
            let after = escaped(&line.text[marked.end..]);
            let code = format!("{before}<mark>{}</mark>{after}", escaped(&line.text[marked]));
            writeln!(f, "<div class=\"blamed\" id=\"at{rank}\">{number}{code}</div>")?;
            writeln!(f, "<div class=\"blamed remark\">{}</div>", prose(&blamed.text))?;
        }
    }
    Ok(())
}
