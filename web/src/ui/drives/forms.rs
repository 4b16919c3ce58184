//! The dialogs that write to a ledger. They send what is typed as it is, and the server says what
//! is wrong.

use api::{LedgerQuestion, Statement};
use leptos::prelude::*;
use manifests::Digest;
use serde_json::json;
use web_sys::File;

use super::Drive;
use crate::ui::clock::now;
use crate::ui::parts::{Binding, Dialog, DialogButtons, FileField, Form, Input, Select, TextArea};
use crate::ui::requests::{self, Submission};

/// What a ledger's dialog is open for.
#[derive(Clone)]
pub enum LedgerAction {
    Remittance,
    Rate,
    Decision(LedgerQuestion),
    /// The id of the entry to reverse, and what the dialog calls it.
    Reversal(Digest, String),
    /// The hash of the file to erase, and what the dialog calls it.
    Erasure(Digest, String),
    SignOff(Digest),
}

/// What differs from one dialog to the next.
struct DialogContent {
    title: String,
    /// The label of the button that submits.
    confirm: &'static str,
    fields: Box<dyn FnOnce() -> AnyView + Send>,
    on_submit: Callback<()>,
}

/// What the forms of all the dialogs share.
#[derive(Clone, Copy)]
struct Forms {
    drive: Drive,
    submission: Submission,
    on_close: Callback<()>,
}

#[component]
pub fn EntryDialog(
    drive: Drive,
    entry: LedgerAction,
    statement: Statement,
    on_close: Callback<()>,
) -> impl IntoView {
    let forms = Forms { drive, submission: Submission::new(), on_close };
    let danger = matches!(entry, LedgerAction::Reversal(..) | LedgerAction::Erasure(..));
    let reopens = statement.sign_off.is_some() && !matches!(entry, LedgerAction::Erasure(..));
    let DialogContent { title, confirm, fields, on_submit } = match entry {
        LedgerAction::Remittance => forms.remittance(statement),
        LedgerAction::Rate => forms.rate(statement),
        LedgerAction::Decision(question) => forms.decision(question),
        LedgerAction::Reversal(entry, what) => forms.reversal(entry, &what),
        LedgerAction::Erasure(hash, what) => forms.erasure(hash, &what),
        LedgerAction::SignOff(digest) => forms.sign_off(digest, &statement),
    };
    view! {
        <Dialog title on_close>
            <Form submission=forms.submission on_submit>
                {fields()}
                {reopens.then(|| view! { <p class="notice caution">"This drive is signed off, and this reopens it."</p> })}
                <DialogButtons confirm danger on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

fn text(text: String) -> Box<dyn FnOnce() -> AnyView + Send> {
    Box::new(|| view! { <p>{text}</p> }.into_any())
}

fn typed(text: impl ToString) -> RwSignal<String> {
    RwSignal::new(text.to_string())
}

impl Forms {
    fn send<T>(self, call: impl IntoFuture<Output = Result<T, api::Problem>> + 'static) {
        self.submission.send(call, move |_| self.on_close.run(()));
    }

    fn erasure(self, hash: Digest, what: &str) -> DialogContent {
        let warning = "What was recorded from it stands, but no auditor can compare the two again.";
        let erase = move |()| self.send(requests::erase_file(&self.drive.id(), hash));
        DialogContent {
            title: format!("Erase {what}?"),
            confirm: "Erase it",
            fields: text(warning.into()),
            on_submit: Callback::new(erase),
        }
    }

    fn sign_off(self, digest: Digest, statement: &Statement) -> DialogContent {
        let confirmation = format!(
            "You confirm statement {}: {} {} is owed, and {} has been remitted. {}",
            digest.short(),
            statement.owed,
            statement.currency,
            statement.remitted,
            statement.warnings.join(" ")
        );
        let sign_off = move |()| self.send(requests::sign_off(&self.drive.id(), digest));
        DialogContent {
            title: format!("Sign off {}?", statement.terms.name),
            confirm: "Sign this statement off",
            fields: text(confirmation),
            on_submit: Callback::new(sign_off),
        }
    }

    fn remittance(self, statement: Statement) -> DialogContent {
        let due = statement
            .beneficiaries
            .iter()
            .find(|payee| !payee.outstanding.is_zero())
            .or(statement.beneficiaries.first());
        let beneficiary = Binding::from(typed(due.map_or("", |payee| &payee.name)));
        let amount = typed("");
        let currency = typed(&statement.currency);
        let date = typed(now().date_naive());
        let reference = typed("");
        let receipt = RwSignal::<Option<File>, _>::new_local(None);
        let submit = Callback::new(move |()| {
            let drive = self.drive.id();
            let file = receipt.get();
            let money = json!({ "amount": amount.get().trim(), "currency": currency.get().trim().to_uppercase() });
            let mut entry = json!({ "beneficiary": beneficiary.get.get(), "amount": money, "date": date.get(), "reference": reference.get() });
            self.send(async move {
                if let Some(file) = file {
                    entry["receipt"] = json!(requests::upload_receipt(&drive, file).await?.hash);
                }
                requests::enter(&drive, "remittances", &entry).await
            });
        });
        let fields = move || {
            let options = statement
                .beneficiaries
                .into_iter()
                .map(|payee| {
                    beneficiary.option(
                        payee.name.clone(),
                        format!("{} ({} outstanding)", payee.name, payee.outstanding),
                    )
                })
                .collect_view();
            let choose = move |file| receipt.set(Some(file));
            view! {
                <Select label="Beneficiary" value=beneficiary path="/beneficiary">{options}</Select>
                <div class="pair">
                    <Input label="Amount" value=amount path="/amount/amount" hint="Such as 5,000.00." />
                    <Input label="Currency" value=currency path="/amount/currency" />
                    <Input label="Sent on" kind="date" value=date path="/date" />
                    <Input label="The bank’s reference" value=reference path="/reference" />
                </div>
                <FileField label="Receipt" path="/receipt" hint="Optional, up to 16 MB." on_choice=choose />
            }
            .into_any()
        };
        DialogContent {
            title: "Record a remittance".into(),
            confirm: "Record it",
            fields: Box::new(fields),
            on_submit: submit,
        }
    }

    fn rate(self, statement: Statement) -> DialogContent {
        let lacks = |currency: &&manifests::Currency| {
            **currency != statement.currency
                && statement.rates.iter().all(|rate| rate.entry.from != **currency)
        };
        let from = typed(
            statement.by_currency.keys().find(lacks).map_or("", |currency| currency.as_str()),
        );
        let to = typed(&statement.currency);
        let rate = typed("");
        let date = typed(now().date_naive());
        let source = typed("");
        let report = Binding::from(typed(""));
        let submit = Callback::new(move |()| {
            let [from, to] = [from, to].map(|field| field.get().trim().to_uppercase());
            let mut entry = json!({ "from": from, "to": to, "rate": rate.get().trim(), "date": date.get(), "source": source.get() });
            if let Some(id) = report.given() {
                entry["report"] = id.into();
            }
            self.send(requests::enter(&self.drive.id(), "rates", &entry));
        });
        let fields = move || {
            let reports = statement
                .reports
                .into_iter()
                .map(|recorded| report.option(recorded.id.to_string(), recorded.filename))
                .collect_view();
            view! {
                <div class="pair">
                    <Input label="From" value=from path="/from" hint="Such as EUR." />
                    <Input label="To" value=to path="/to" />
                    <Input label="Rate" value=rate path="/rate" hint="What one of the first buys of the second." />
                    <Input label="Day" kind="date" value=date path="/date" />
                </div>
                <Input label="Source" value=source path="/source" hint="Who quoted it." />
                <Select label="For" value=report path="/report">{report.option(String::new(), "Any report".into())}{reports}</Select>
            }
            .into_any()
        };
        DialogContent {
            title: "Record a rate".into(),
            confirm: "Record it",
            fields: Box::new(fields),
            on_submit: submit,
        }
    }

    fn decision(self, question: LedgerQuestion) -> DialogContent {
        let (only, hint) = match (question.only_zero, question.only_all) {
            (true, _) => ("0", "0 says that nothing is missing."),
            (_, true) => ("100", "100 leaves the ledger as it is."),
            _ => ("", "100 for all of it, and 0 for none."),
        };
        let percent = typed(only);
        let reason = typed("");
        let id = question.id;
        let submit = Callback::new(move |()| {
            let entry = json!({ "question": id, "percent": percent.get(), "reason": reason.get() });
            self.send(requests::enter(&self.drive.id(), "decisions", &entry));
        });
        let fields = move || {
            view! {
                <p>{question.message.clone()}</p>
                <p class="muted">{question.at_stake()}</p>
                <Input label="Percent" value=percent path="/percent" hint />
                <TextArea label="Reason" value=reason path="/reason" hint="Auditors will read it." />
            }
            .into_any()
        };
        DialogContent {
            title: "Decide".into(),
            confirm: "Record the decision",
            fields: Box::new(fields),
            on_submit: submit,
        }
    }

    fn reversal(self, entry: Digest, what: &str) -> DialogContent {
        let reason = typed("");
        let submit = Callback::new(move |()| {
            self.send(requests::enter(
                &self.drive.id(),
                "reversals",
                &json!({ "entry": entry, "reason": reason.get() }),
            ));
        });
        let fields = move || {
            view! { <TextArea label="Reason" value=reason path="/reason" hint="It stops counting. The log keeps the entry, and this." /> }.into_any()
        };
        DialogContent {
            title: format!("Reverse {what}?"),
            confirm: "Reverse it",
            fields: Box::new(fields),
            on_submit: submit,
        }
    }
}
