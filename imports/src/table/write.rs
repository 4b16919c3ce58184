//! Tables as files. No cell that is text can become a formula.

use rust_xlsxwriter::{Format as Style, Workbook, XlsxError};

use super::{Sort, Table};

/// What makes a spreadsheet take text in a CSV for a formula.
const FORMULA_MARKS: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Csv,
    Xlsx,
}

impl Table {
    /// Its first row is taken for the header.
    pub fn write(&self, format: Format) -> Result<Vec<u8>, String> {
        match format {
            Format::Csv => self.csv().map_err(|why| why.to_string()),
            Format::Xlsx => {
                self.xlsx().map_err(|why| format!("xlsx cannot hold this ({why}); ask for csv"))
            }
        }
    }

    fn csv(&self) -> csv::Result<Vec<u8>> {
        // Without the mark, Excel takes UTF-8 for its own code page.
        let mut file = Vec::from("\u{feff}");
        let mut writer =
            csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(&mut file);
        let width = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        for row in &self.rows {
            writer.write_record((0..width).map(|column| match row.cells.get(column) {
                Some(cell) if cell.sort == Sort::Text && is_armed(&cell.text) => {
                    format!("'{}", cell.text)
                }
                cell => cell.map(|cell| cell.text.clone()).unwrap_or_default(),
            }))?;
        }
        writer.flush()?;
        drop(writer);
        Ok(file)
    }

    fn xlsx(&self) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        // As text, a cell stays so even when someone edits it.
        let (text, header) =
            (Style::new().set_num_format("@"), Style::new().set_num_format("@").set_bold());
        for (y, row) in (0..).zip(&self.rows) {
            for (x, cell) in (0..).zip(&row.cells).filter(|(_, cell)| !cell.text.is_empty()) {
                match cell.text.parse::<f64>().ok().filter(|_| cell.sort == Sort::Number) {
                    Some(number) => sheet.write_number(y, x, number)?,
                    None => sheet.write_string_with_format(
                        y,
                        x,
                        &cell.text,
                        if y == 0 { &header } else { &text },
                    )?,
                };
            }
        }
        sheet.set_freeze_panes(1, 0)?.set_autofit_max_width(400).autofit();
        workbook.save_to_buffer()
    }
}

/// Text that already starts with apostrophes gets one more, so that reading takes off only ours.
fn is_armed(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_MARKS)
}

/// A CSV's field without the apostrophe that kept it from being a formula.
pub fn disarmed(field: &str) -> &str {
    field.strip_prefix('\'').filter(|rest| is_armed(rest)).unwrap_or(field)
}
