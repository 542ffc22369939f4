//! Columns and numbers, as nodetool prints them.

use std::io::{self, Write};

use indicatif::BinaryBytes;

/// Left-aligned columns, each as wide as its widest cell.
pub fn write_columns(rows: &[Vec<String>], out: &mut dyn Write) -> io::Result<()> {
    write_spaced_columns(rows, 1, out)
}

/// The same, `gap` spaces apart.
pub fn write_spaced_columns(rows: &[Vec<String>], gap: usize, out: &mut dyn Write) -> io::Result<()> {
    let width = |column| rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.chars().count())).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    for row in rows {
        let padded =
            |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width + gap - cell.chars().count());
        writeln!(out, "{}", row.iter().zip(&widths).map(padded).collect::<String>().trim_end())?;
    }
    Ok(())
}

/// The cells of one row, from anything that can be displayed.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use cells;

pub fn size(bytes: u64, is_human_readable: bool) -> String {
    match bytes {
        _ if !is_human_readable => bytes.to_string(),
        ..1024 => format!("{bytes} bytes"),
        _ => BinaryBytes(bytes).to_string(),
    }
}

/// What has not been measured prints as `NaN`.
pub fn or_nan(value: Option<f64>) -> f64 {
    value.unwrap_or(f64::NAN)
}
