//! The HTML page: one file, with no script and nothing to fetch.

use std::fmt::{self, Formatter};

use super::{Args, diff, report};
use crate::cli::compare::page::{escaped, prose, write_head, write_list, write_pictures, write_table};
use crate::cli::compare::png;
use crate::tune::{Reason, Tuned, TunedProgram};

pub fn html(tuned: &Tuned, args: &Args) -> Result<String, String> {
    let pictures = tuned.pictures.iter().flat_map(|(pictures, _)| pictures);
    let encoded = pictures.map(png::encode).collect::<Result<Vec<_>, _>>()?;
    let page = fmt::from_fn(|f| {
        let names: Vec<String> = args.files.iter().map(|path| path.display().to_string()).collect();
        write_head(f, &format!("{}, tuned to {:.1}/255", names.join(" and "), args.max_error * 255.0))?;
        if let Some((_, figures)) = &tuned.pictures {
            write_pictures(f, "Tuned", figures, &encoded)?;
        }
        write_list(f, "Notes", report::frames(tuned).iter().chain(&tuned.notes).map(|note| prose(note)))?;
        tuned.programs.iter().try_for_each(|program| write_program(f, program, args))?;
        writeln!(f, "</html>")
    });
    Ok(page.to_string())
}

fn write_program(f: &mut Formatter<'_>, program: &TunedProgram, args: &Args) -> fmt::Result {
    writeln!(f, "<main>\n<section>")?;
    write_table(
        f,
        &escaped(&program.names.join(" and ")),
        report::figures(program).iter().map(|(name, figure)| (*name, figure)),
    )?;
    write_list(f, "Notes", report::notes(program, args).iter().map(|note| prose(note)))?;
    let kept = program.kept.iter().filter(|kept| kept.reason != Reason::NotUsed).map(|kept| {
        let (name, place) = (report::name_of(&kept.declaration), &kept.declaration.place);
        format!(
            "<code>{}</code>, {}:{}: {}",
            escaped(&name),
            escaped(&place.file),
            place.line,
            prose(&kept.reason.to_string())
        )
    });
    write_list(f, "What is highp, and why", kept)?;
    writeln!(f, "</section>\n<section class=\"source diff\">")?;
    if program.files.is_empty() {
        writeln!(f, "<div>Nothing to change.</div>")?;
    }
    for line in String::from_utf8_lossy(&program.files.iter().flat_map(diff).collect::<Vec<_>>()).lines() {
        let class = match line.as_bytes() {
            [b'+', ..] => " class=\"added\"",
            [b'-', ..] => " class=\"blamed\"",
            _ => "",
        };
        writeln!(f, "<div{class}>{}</div>", escaped(line))?;
    }
    writeln!(f, "</section>\n</main>")
}
