//! Opens exported files in LibreOffice, as someone who was sent one would.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::{assert_says, said, scratch};

/// Reads CSV in UTF-8 with English numbers, split at commas, semicolons and tabs as the import
/// dialog does.
const READING_CSV: &str = "--infilter=Text - txt - csv (StarCalc):44/59/9,34,76,1,,1033";
const WRITING_CSV: &str = "csv:Text - txt - csv (StarCalc):9,,76";

pub struct Office(TempDir);

impl Office {
    /// Opens CSV files and workbooks, given by their names.
    pub fn open(files: &[(String, Vec<u8>)]) -> Self {
        let office = Self(scratch());
        for (extension, options) in [("csv", &[READING_CSV][..]), ("xlsx", &[])] {
            let mut names = Vec::new();
            for (name, bytes) in files.iter().filter(|(name, _)| name.ends_with(extension)) {
                // The conversion replaces the last extension, so the extension is doubled to keep
                // the whole name.
                names.push(format!("{name}.{extension}"));
                fs::write(office.0.path().join(&names[names.len() - 1]), bytes).unwrap();
            }
            office.convert(options, "fods", &names);
        }
        office
    }

    /// A file as LibreOffice has understood it, in OpenDocument's XML.
    pub fn document(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(format!("{name}.fods"))).unwrap()
    }

    /// Evaluates formulas over each named file. In a formula, `{Heading}` is the column under that
    /// heading.
    pub fn evaluate(&self, questions: &[(String, Vec<String>)]) -> Vec<Vec<String>> {
        let mut names = Vec::new();
        for (name, formulas) in questions {
            let document = self.document(name);
            let start = "<table:table table:name=\"";
            let (head, rest) = document.split_once(start).unwrap();
            let sheet = rest.split_once('"').unwrap().1;
            let rows: String = formulas.iter().map(|formula| row_of(formula)).collect();
            let answers = format!("{start}Answers\"><table:table-column/>{rows}</table:table>");
            names.push(format!("{name}.answers.fods"));
            let path = self.0.path().join(&names[names.len() - 1]);
            fs::write(path, format!("{head}{answers}{start}File\"{sheet}")).unwrap();
        }
        self.convert(&[], WRITING_CSV, &names);
        let answers = |name| fs::read_to_string(self.0.path().join(format!("{name}.answers.csv")));
        let lines = |text: String| text.lines().map(String::from).collect();
        questions.iter().map(|(name, _)| lines(answers(name).unwrap())).collect()
    }

    fn convert(&self, options: &[&str], format: &str, names: &[String]) {
        let mut command = Command::new("soffice");
        // A separate profile keeps the work from being handed to an office that is already running.
        command.arg(format!("-env:UserInstallation=file://{}/profile", self.0.path().display()));
        command.arg("--headless").args(options).args(["--convert-to", format]).args(names);
        assert_says(said(command.current_dir(self.0.path()).env("LC_ALL", "C.UTF-8")), 0, "");
    }
}

fn row_of(formula: &str) -> String {
    let pieces = formula.split(['{', '}']).enumerate().map(|(place, piece)| match place % 2 {
        0 => piece.to_owned(),
        _ => format!("INDEX([$File.A2:.BZ999];0;MATCH(\"{piece}\";[$File.A1:.BZ1];0))"),
    });
    let formula = pieces.collect::<String>().replace('<', "&lt;").replace('"', "&quot;");
    format!(
        "<table:table-row><table:table-cell table:formula=\"of:={formula}\"/></table:table-row>"
    )
}
