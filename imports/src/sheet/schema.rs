//! Walks a JSON Schema, ours or a studio's, to learn how a cell for each place is read.

use std::collections::BTreeSet;

use manifests::Kind;
use manifests::schema::{KIND_KEYWORD, PICTURE_KEYWORD};
use serde_json::Value;

use crate::values::key;

/// A studio's schema can branch without end, so only this many branches are followed.
const MOST_BRANCHES: usize = 1000;

/// How a cell is read into a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Text,
    /// One line of text. Line breaks and runs of spaces become one space.
    Line,
    /// Each of the values, with its title.
    Choice(Vec<(Value, String)>),
    /// An id that the settings list.
    Declared,
    /// A manifest, by its id or its name.
    One(Kind),
    /// The manifests that an override alters, each by its ref, its id or its name.
    Targets,
    Flag,
    Whole,
    Number(Percent),
    /// A number that is kept as text, so that nobody rounds it.
    Decimal(Percent),
    /// A multiplier.
    Factor,
    Instant,
    Civil,
    Day,
    Duration,
    Zone,
    Currency,
    /// An uploaded picture, by its hash.
    Picture,
    Money,
    Prices,
    Reward,
    Rewards,
    List(Box<Form>),
    /// A value that only JSON can express.
    Json,
    /// A number, `true`, `false` or JSON where it looks like one, and else text.
    Any,
}

/// What 50% means for a number, going by its schema: 50, 0.5, or not known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Percent {
    Fifty,
    /// 50, in a field where a bare 0.5 is as likely a spreadsheet's 50% as half a percent.
    FiftyOrAsked,
    Half,
    Unsaid,
}

/// All the parts of a schema that can describe one value.
#[derive(Clone)]
pub struct Node<'a> {
    branches: Vec<&'a Value>,
    root: &'a Value,
}

impl<'a> Node<'a> {
    pub fn root(schema: &'a Value) -> Self {
        Self::of(vec![schema], schema)
    }

    fn of(mut branches: Vec<&'a Value>, root: &'a Value) -> Self {
        let mut next = 0;
        while let Some(&branch) = branches.get(next) {
            let pointer = branch["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            let listed = ["allOf", "anyOf", "oneOf"].map(|keyword| branch[keyword].as_array());
            let more = (pointer.and_then(|pointer| root.pointer(pointer)).into_iter())
                .chain(listed.into_iter().flatten().flatten())
                .chain(["then", "else"].into_iter().filter_map(|keyword| branch.get(keyword)));
            branches.extend(more.take(MOST_BRANCHES.saturating_sub(branches.len())));
            next += 1;
        }
        Self { branches, root }
    }

    fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.branches.iter().filter_map(move |branch| branch.get(keyword))
    }

    fn text(&self, keyword: &str) -> Option<&'a str> {
        self.all(keyword).find_map(Value::as_str)
    }

    /// The value's own title, and not that of one of its choices.
    pub fn title(&self) -> Option<&'a str> {
        self.branches.first()?["title"].as_str()
    }

    pub fn field_names(&self) -> BTreeSet<&'a str> {
        let fields = self.all("properties").filter_map(Value::as_object);
        fields.flat_map(|fields| fields.keys().map(String::as_str)).collect()
    }

    pub fn requires(&self, field: &str) -> bool {
        self.all("required").filter_map(Value::as_array).flatten().any(|name| name == field)
    }

    pub fn field(&self, name: &str) -> Option<Self> {
        let schemas: Vec<_> = self
            .all("properties")
            .filter_map(|fields| fields.get(name))
            .take(MOST_BRANCHES)
            .collect();
        (!schemas.is_empty()).then(|| Self::of(schemas, self.root))
    }

    /// The schema of a field that this schema does not name, if it allows such fields.
    pub fn any_field(&self) -> Option<Self> {
        let types = self.types();
        let is_closed = self.all("additionalProperties").any(|others| others == false);
        let patterned = self.all("patternProperties").filter_map(Value::as_object);
        let others: Vec<_> = (self.all("additionalProperties").filter(|others| others.is_object()))
            .chain(patterned.flat_map(|patterns| patterns.values()))
            .take(MOST_BRANCHES)
            .collect();
        let is_open = !others.is_empty() || !is_closed;
        (is_open && (types.is_empty() || types.contains("object")))
            .then(|| Self::of(others, self.root))
    }

    pub fn item(&self) -> Option<Self> {
        let items = || Self::of(self.all("items").collect(), self.root);
        self.types().contains("array").then(items)
    }

    fn types(&self) -> BTreeSet<&'a str> {
        let each =
            |types: &'a Value| types.as_array().map_or(std::slice::from_ref(types), |all| all);
        let named = self.all("type").flat_map(each).filter_map(Value::as_str);
        named.filter(|name| *name != "null").collect()
    }

    /// How to read a cell for this value. The field's `name` settles what the schema cannot.
    pub fn form(&self, name: &str) -> Form {
        let types: Vec<_> = self.types().into_iter().collect();
        if types != ["array"] {
            return self.single_form(name, &types);
        }
        let item = Self::of(self.all("items").collect(), self.root);
        match item.single_form(name, &item.types().into_iter().collect::<Vec<_>>()) {
            Form::Reward => Form::Rewards,
            Form::Money => Form::Prices,
            Form::Json | Form::Any => Form::Json,
            form => Form::List(form.into()),
        }
    }

    fn single_form(&self, name: &str, types: &[&str]) -> Form {
        let choices = self.choices();
        let is_ours = |field: &str, keyword: &str, value: &str| {
            self.field_names().len() == 2
                && self.field(field).is_some_and(|field| field.text(keyword) == Some(value))
        };
        match types {
            _ if !choices.is_empty() => Form::Choice(choices),
            ["string"] => self.text_form(name),
            ["boolean"] => Form::Flag,
            ["integer"] => Form::Whole,
            ["number"] if key(name).ends_with("multiplier") => Form::Factor,
            ["number"] | ["integer", "number"] => Form::Number(self.percent(name)),
            ["object"] if is_ours("item", KIND_KEYWORD, "item") => Form::Reward,
            ["object"] if is_ours("currency", "format", "currency") => Form::Money,
            ["object"] | ["array"] => Form::Json,
            _ => Form::Any,
        }
    }

    fn text_form(&self, name: &str) -> Form {
        if let Some(kind) = self.text(KIND_KEYWORD).and_then(|kind| kind.parse().ok()) {
            return Form::One(kind);
        }
        if self.all(PICTURE_KEYWORD).any(|marked| marked == true) {
            return Form::Picture;
        }
        match (self.text("format"), name) {
            (Some("almanac-id"), "platforms" | "regions" | "cell") => Form::Declared,
            (Some("decimal"), _) => Form::Decimal(self.percent(name)),
            (Some("date-time"), _) => Form::Instant,
            (Some("civil-time"), _) => Form::Civil,
            (Some("date"), _) => Form::Day,
            (Some("iso-duration" | "duration"), _) => Form::Duration,
            (Some("zone" | "zone-name"), _) => Form::Zone,
            (Some("currency"), _) => Form::Currency,
            (_, "name" | "rarity") => Form::Line,
            _ => Form::Text,
        }
    }

    fn choices(&self) -> Vec<(Value, String)> {
        let listed = self.all("enum").filter_map(Value::as_array).flatten();
        let titled = self.branches.iter().filter_map(|branch| {
            Some((
                branch.get("const")?.clone(),
                branch["title"].as_str().unwrap_or_default().into(),
            ))
        });
        listed.map(|value| (value.clone(), String::new())).chain(titled).collect()
    }

    fn percent(&self, name: &str) -> Percent {
        let name = key(name);
        match self.all("maximum").find_map(Value::as_f64) {
            Some(..=1.0) => Percent::Half,
            Some(100.0) => Percent::Fifty,
            _ if name.contains("percent") || name.ends_with("pct") => Percent::Fifty,
            _ if name == "share" && self.text("format") == Some("decimal") => Percent::Fifty,
            _ => Percent::Unsaid,
        }
    }
}
