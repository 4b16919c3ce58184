//! Who may issue, see and revoke tokens.

use events::access::Permission;
use events::event::{Bearer, TokenIssued, TokenRevoked};
use events::{Actor, TokenId};
use manifests::Digest;
use manifests::time::Instant;

use crate::{Context, Decision, Refusal};

pub fn issue(
    cx: Context,
    name: &str,
    bearer: &Bearer,
    hash: Digest,
    expires_at: Option<Instant>,
) -> Decision {
    match bearer {
        Bearer::Server(environment)
        | Bearer::Ladders(environment)
        | Bearer::Calendar(environment) => {
            cx.environment(environment, Permission::Administer)?;
        }
        // Nobody gets a token for someone else, not even an administrator, who could approve their
        // own change with it.
        Bearer::Person(user) if ![Actor::User(*user), Actor::System].contains(&cx.actor) => {
            return Err(Refusal::NotFound(format!("person {user}")));
        }
        Bearer::Person(user) => {
            cx.person(*user)?;
        }
    }
    if expires_at.is_some_and(|at| at <= cx.now) {
        return Err(Refusal::Invalid { path: "/expiresAt", why: "that time has passed" });
    }
    let token = TokenId(cx.state.tokens_issued + 1);
    Ok(vec![
        TokenIssued { token, name: name.into(), bearer: bearer.clone(), hash, expires_at }.into(),
    ])
}

pub fn revoke(cx: Context, token: TokenId) -> Decision {
    let (_, issued) = cx.state.token(token).ok_or(Refusal::NotFound(format!("token {token}")))?;
    manages(cx, &issued.bearer).map_err(|refusal| match refusal {
        Refusal::NotFound(_) => Refusal::NotFound(format!("token {token}")),
        other => other,
    })?;
    Ok(vec![TokenRevoked { token }.into()])
}

/// Requires that the actor may see and revoke the tokens of `bearer`.
pub fn manages(cx: Context, bearer: &Bearer) -> Result<(), Refusal> {
    match bearer {
        Bearer::Server(environment)
        | Bearer::Ladders(environment)
        | Bearer::Calendar(environment) => {
            cx.require(Permission::Administer, Some(&environment.game))
        }
        Bearer::Person(user) if cx.actor == Actor::User(*user) => Ok(()),
        Bearer::Person(user) if !cx.knows(*user) => {
            Err(Refusal::NotFound(format!("person {user}")))
        }
        Bearer::Person(_) => cx.require(Permission::Administer, None),
    }
}

#[cfg(test)]
mod tests {
    use events::Command;
    use events::event::Bearer;
    use manifests::Digest;

    use crate::testing::{ADMIN, APPROVER, Log};

    #[test]
    fn nobody_gets_a_token_that_speaks_for_someone_else() {
        let issue = Command::IssueToken {
            name: "x".into(),
            bearer: Bearer::Person(APPROVER),
            hash: Digest::of("x"),
            expires_at: None,
        };
        assert!(Log::new().run(ADMIN, &issue).is_err());
        assert_eq!(Log::new().run(APPROVER, &issue).unwrap(), ["token.issued"]);
    }
}
