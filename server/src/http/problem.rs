//! Errors as RFC 9457 problem documents.

use api::Problem;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use decisions::Refusal;
use imports::Unreadable;
use manifests::{Finding, counted, limits};
use projections::charity::Unfit;
use projections::timeline::TooManyWindows;

use crate::log::history::Broken;
use crate::log::{Failure, Unsignable};
use crate::postgres;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

/// What the caller is told. What only the operator should see is logged where it is converted.
#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    code: &'static str,
    detail: String,
    findings: Vec<Finding>,
    /// The value of `Retry-After`, in seconds.
    retry_after: Option<u32>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, detail: detail.into(), findings: Vec::new(), retry_after: None }
    }

    pub fn not_found(what: impl Into<String>) -> Self {
        Refusal::NotFound(what.into()).into()
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub fn unauthenticated(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", detail)
    }

    pub fn throttled(seconds: u32) -> Self {
        let wait = if seconds > 90 {
            counted(seconds.div_ceil(60), "minute")
        } else {
            counted(seconds, "second")
        };
        let detail = format!("too many wrong passwords were tried; try again in {wait}");
        Self {
            retry_after: Some(seconds),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "throttled", detail)
        }
    }

    pub fn absent(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", detail)
    }

    pub fn too_fast(limit: u32) -> Self {
        let detail = format!("you may make {} a second; slow down", counted(limit, "request"));
        Self {
            retry_after: Some(1),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "throttled", detail)
        }
    }

    /// The node has more game clients than it can answer.
    pub fn crowded(retry_after: u32) -> Self {
        let detail = "this node has too many game clients waiting; try again shortly";
        Self {
            retry_after: Some(retry_after),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "throttled", detail)
        }
    }

    pub fn retrying_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// One field of the request is wrong. `path` is a JSON Pointer to it.
    pub fn invalid(path: &str, message: impl Into<String>) -> Self {
        vec![Finding::invalid(path, message)].into()
    }

    /// Whether the caller is unknown here, or is not staff.
    pub fn is_a_strangers(&self) -> bool {
        [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&self.status)
    }

    pub fn with(mut self, mut findings: Vec<Finding>) -> Self {
        findings.truncate(limits::FAULTS_LISTED);
        self.findings = findings;
        self
    }
}

/// The detail spells out the first fault, for clients that show nothing else.
impl From<Vec<Finding>> for ApiError {
    fn from(faults: Vec<Finding>) -> Self {
        let detail = match faults.as_slice() {
            [] => "the request is not valid".into(),
            [only] => only.to_string(),
            [first, rest @ ..] => format!("{first} (and {})", counted(rest.len(), "more fault")),
        };
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid-request", detail).with(faults)
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        use StatusCode as Status;
        let (status, code) = match &refusal {
            Refusal::NotFound(_) | Refusal::NotOpen(_) => (Status::NOT_FOUND, "not-found"),
            Refusal::NotOpenHere(..) => return Self::invalid("/change", refusal.to_string()),
            Refusal::Invalid { path, why } => return Self::invalid(path, *why),
            Refusal::Revoked => return Self::unauthenticated(refusal.to_string()),
            Refusal::Outdated => return Self::unavailable(refusal.to_string()),
            Refusal::NoDifference(_) => (Status::UNPROCESSABLE_ENTITY, "no-difference"),
            Refusal::Forbidden { .. } | Refusal::LacksCapacity(_) | Refusal::NoMappedGroup => {
                (Status::FORBIDDEN, "forbidden")
            }
            Refusal::Lapsed => (Status::FORBIDDEN, "roles-lapsed"),
            Refusal::OwnChange => (Status::FORBIDDEN, "own-change"),
            Refusal::Exists(_) | Refusal::EmailTaken | Refusal::AlreadySetUp => {
                (Status::CONFLICT, "already-exists")
            }
            Refusal::LastAdministrator => (Status::CONFLICT, "last-administrator"),
            Refusal::WrongState { .. }
            | Refusal::AlreadyStopped(_)
            | Refusal::PictureInUse { .. }
            | Refusal::CannotStart(..)
            | Refusal::AlreadyRunning(_)
            | Refusal::NotRunning(_)
            | Refusal::ReopenedMeanwhile
            | Refusal::Unalterable
            | Refusal::UpToDate
            | Refusal::PublisherLacksRole
            | Refusal::AlreadyApproved
            | Refusal::SignOffNotAwaited(_)
            | Refusal::AlreadyReleased(_) => (Status::CONFLICT, "wrong-state"),
            Refusal::Stale { .. } => (Status::CONFLICT, "stale-digest"),
            Refusal::EditedMeanwhile { .. } => (Status::PRECONDITION_FAILED, "stale-digest"),
            Refusal::Unapproved { .. } | Refusal::SignOffsAwaited(_) => {
                (Status::CONFLICT, "unapproved")
            }
            Refusal::TooFewApprovers(_) => return Self::invalid("/approvals", refusal.to_string()),
            Refusal::Overtaken(_) | Refusal::ScheduledAgainst { .. } => {
                (Status::CONFLICT, "overtaken")
            }
            Refusal::Errors(_) => (Status::UNPROCESSABLE_ENTITY, "has-errors"),
            Refusal::Risks(_) => (Status::UNPROCESSABLE_ENTITY, "unaccepted-risks"),
            Refusal::KeyReused => (Status::UNPROCESSABLE_ENTITY, "key-reused"),
            Refusal::NoSuchBeneficiary(_) => {
                return Self::invalid("/beneficiary", refusal.to_string());
            }
            Refusal::Overlaps(_) => (Status::CONFLICT, "overlapping-report"),
            Refusal::Ledger(_) => (Status::CONFLICT, "already-exists"),
            Refusal::Unfit(Unfit::OwnEntries) => (Status::FORBIDDEN, "own-entries"),
            Refusal::Unfit(Unfit::Stale { .. }) => (Status::CONFLICT, "stale-digest"),
            Refusal::Unfit(Unfit::Unfinished(_)) => (Status::CONFLICT, "wrong-state"),
        };
        let error = Self::new(status, code, refusal.to_string());
        match refusal {
            Refusal::Errors(findings) | Refusal::Risks(findings) => error.with(findings),
            _ => error,
        }
    }
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let detail = failure.to_string();
        match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Invalid(faults) => faults.into(),
            Failure::Unavailable(_) | Failure::GaveWay => Self::unavailable(detail),
            Failure::Unknown => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "outcome-unknown", detail)
            }
            Failure::TooSlow => Self::new(StatusCode::UNPROCESSABLE_ENTITY, "too-costly", detail),
            Failure::Internal => Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail),
        }
    }
}

impl From<sqlx::Error> for ApiError {
    fn from(error: sqlx::Error) -> Self {
        tracing::warn!(%error, "a query failed");
        Self::unavailable(postgres::in_words(&error))
    }
}

impl From<std::io::Error> for ApiError {
    fn from(error: std::io::Error) -> Self {
        tracing::warn!(%error, "a temporary file failed");
        Self::unavailable(format!("this node could not use a temporary file: {error}"))
    }
}

impl From<Unreadable> for ApiError {
    fn from(why: Unreadable) -> Self {
        match why {
            Unreadable::TooLarge(_) => Self::too_large(why.to_string()),
            Unreadable::Malformed(why) => Self::invalid("", why),
        }
    }
}

impl From<Broken> for ApiError {
    fn from(broken: Broken) -> Self {
        match broken {
            Broken::Database(error) => error.into(),
            Broken::Event { .. } => Self::unavailable(broken.to_string()),
        }
    }
}

impl From<Unsignable> for ApiError {
    fn from(why: Unsignable) -> Self {
        Self::unavailable(why.to_string())
    }
}

impl From<TooManyWindows> for ApiError {
    fn from(error: TooManyWindows) -> Self {
        Self::invalid("/to", error.to_string())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            tracing::warn!(why = self.detail, "could not do what was asked");
        }
        let problem = Problem {
            r#type: format!("urn:almanac:problem:{}", self.code),
            title: self.status.canonical_reason().unwrap_or_default().into(),
            status: self.status.as_u16(),
            detail: self.detail,
            findings: self.findings,
        };
        let headers = [
            (header::CONTENT_TYPE, "application/problem+json"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        let retry_after = self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let mut response = (self.status, headers, retry_after, axum::Json(problem)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            let challenge = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
