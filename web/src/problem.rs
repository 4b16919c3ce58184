//! A refusal in staff's words. The server writes for scripts too, so it speaks of headers, digests
//! and JSON Pointers.

use api::Problem;
use manifests::Finding;

use crate::changes::{field_name, sentence};

/// The lines to show for a refusal. `is_marked` says which findings the form already shows beside a
/// field.
pub fn explained(problem: &Problem, is_marked: impl Fn(&Finding) -> bool) -> Vec<String> {
    if problem.status == 412 {
        let text = "A colleague changed this while you were working, so nothing was saved. Open \
                    the change in another tab to see their version, and edit it there.";
        return vec![text.into()];
    }
    let quotes_a_finding =
        problem.findings.iter().any(|finding| problem.detail.contains(&finding.message));
    let detail = (!quotes_a_finding).then(|| sentence(&problem.detail));
    let (marked, rest): (Vec<_>, Vec<_>) =
        problem.findings.iter().partition(|finding| is_marked(finding));
    let pointer = (!marked.is_empty()).then(|| "Mend what is marked above, and try again.".into());
    let finding = |finding: &Finding| match finding.path.as_str() {
        "" => sentence(&finding.message),
        path => format!("{}: {}", field_name(path), sentence(&finding.message)),
    };
    detail.into_iter().chain(pointer).chain(rest.into_iter().map(finding)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(detail: &str, findings: Vec<Finding>) -> Problem {
        Problem {
            r#type: String::new(),
            title: String::new(),
            status: 422,
            detail: detail.into(),
            findings,
        }
    }

    #[test]
    fn nothing_is_said_twice() {
        let problem =
            refusal("/name: it is too long", vec![Finding::invalid("/name", "it is too long")]);
        assert_eq!(explained(&problem, |_| false), ["Name: It is too long."]);
        assert_eq!(explained(&problem, |_| true), ["Mend what is marked above, and try again."]);
    }

    #[test]
    fn a_refusal_without_findings_is_told_by_its_detail() {
        let problem = refusal("that game exists", Vec::new());
        assert_eq!(explained(&problem, |_| true), ["That game exists."]);
    }
}
