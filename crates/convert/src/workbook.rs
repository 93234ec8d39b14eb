//! Each sheet of a workbook as CSV under a mark, with the values that it holds and not their
//! rounded forms.

use std::io::Cursor;

use calamine::{Data, Ods, Reader, SheetVisible, Xls, Xlsb, Xlsx};

use crate::faults::{ENCRYPTED, LARGEST, damaged, too_large};

pub fn text(bytes: &[u8]) -> Result<String, String> {
    let has = |name: &str| {
        zip::ZipArchive::new(Cursor::new(bytes)).is_ok_and(|it| it.index_for_name(name).is_some())
    };
    match () {
        _ if !bytes.starts_with(b"PK") => sheets::<Xls<_>>(bytes),
        _ if has("mimetype") => sheets::<Ods<_>>(bytes),
        _ if has("xl/workbook.bin") => sheets::<Xlsb<_>>(bytes),
        _ => sheets::<Xlsx<_>>(bytes),
    }
}

fn sheets<'a, R>(bytes: &'a [u8]) -> Result<String, String>
where
    R: Reader<Cursor<&'a [u8]>, Error: std::fmt::Display>,
{
    let reason = |error: R::Error| match error.to_string() {
        error if error.contains("password") => ENCRYPTED.to_owned(),
        error => damaged(error),
    };
    let (mut book, mut out) = (R::new(Cursor::new(bytes)).map_err(reason)?, Vec::new());
    for (number, sheet) in (1..).zip(book.sheets_metadata().to_vec()) {
        let is_table = sheet.typ == calamine::SheetType::WorkSheet;
        let values = if is_table {
            book.worksheet_range(&sheet.name).map_err(reason)?
        } else {
            Default::default()
        };
        let formulas = book.worksheet_formula(&sheet.name).unwrap_or_default();
        let corners = || {
            [values.start(), values.end(), formulas.start(), formulas.end()].into_iter().flatten()
        };
        let span = |of: fn((u32, u32)) -> u32| {
            corners().map(of).min().unwrap_or(1)..=corners().map(of).max().unwrap_or(0)
        };
        let (rows, columns) = (span(|it| it.0), span(|it| it.1));

        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" };
        let empty = if rows.is_empty() { " (no cells)" } else { "" };
        let name = base::text::escaped(sheet.name.as_bytes());
        out.extend(format!("[sheet {number}: {name}{hidden}{empty}]\n").bytes());
        let mut table = csv::Writer::from_writer(out);
        for row in rows {
            let cell = |column| {
                let text = values.get_value((row, column)).map(shown).unwrap_or_default();
                // A program that writes a formula may leave its value to be worked out later.
                match formulas.get_value((row, column)).filter(|it| !it.is_empty()) {
                    Some(formula)
                        if values.get_value((row, column)).is_none_or(|it| *it == Data::Empty) =>
                    {
                        format!("={}", formula.trim_start_matches("of:").trim_start_matches('='))
                    }
                    _ => text,
                }
            };
            let cells: Vec<String> = columns.clone().map(cell).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                table.write_record(cells).map_err(damaged)?;
            }
            if table.get_ref().len() as u64 > LARGEST {
                return Err(too_large(LARGEST));
            }
        }
        out = table.into_inner().map_err(damaged)?;
    }
    String::from_utf8(out).map_err(damaged)
}

fn shown(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let (sign, seconds) = (
                if time.as_f64() < 0.0 { "-" } else { "" },
                (time.as_f64().abs() * 86_400.0).round() as u64,
            );
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let text =
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}");
            text.trim_end_matches(".000").trim_end_matches(" 00:00:00").to_owned()
        }
        Data::Bool(value) => value.to_string().to_uppercase(),
        value => value.to_string(),
    }
}
