//! Single sign-on: OpenID Connect's code flow, with PKCE. Every call to the provider blocks.
//!
//! The provider is discovered afresh at each step, so its keys can rotate and it can be down at our
//! start.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use clap::{Args, value_parser};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AccessToken, AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::{Host, Url};

use super::claims::{Claims, Email, Identity};

#[derive(Args)]
#[command(next_help_heading = "Single sign-on")]
pub struct Provider {
    /// The OpenID provider's issuer URL. Its redirect URI is the public URL with
    /// /v1/session/sso/callback
    #[arg(long = "oidc-issuer", env = "ALMANAC_OIDC_ISSUER", value_name = "URL", value_parser = issuer)]
    #[arg(requires_all = ["client_id", "public_url"])]
    issuer: Option<IssuerUrl>,
    #[arg(
        long = "oidc-client-id",
        env = "ALMANAC_OIDC_CLIENT_ID",
        value_name = "ID",
        requires = "issuer"
    )]
    client_id: Option<String>,
    /// Leave it out for a public client
    #[arg(long = "oidc-client-secret", env = "ALMANAC_OIDC_CLIENT_SECRET", value_name = "SECRET")]
    #[arg(hide_env_values = true)]
    client_secret: Option<String>,
    /// The scopes to ask for, besides openid
    #[arg(long = "oidc-scopes", env = "ALMANAC_OIDC_SCOPES", value_name = "SCOPES")]
    #[arg(value_delimiter = ',', default_value = "email,profile")]
    scopes: Vec<String>,
    /// The claim that lists a person's groups
    #[arg(long = "oidc-groups-claim", env = "ALMANAC_OIDC_GROUPS_CLAIM", value_name = "NAME")]
    #[arg(default_value = "groups")]
    groups_claim: String,
    /// How long a single sign-on lasts, and with it the roles that come from groups
    #[arg(long = "oidc-lifetime", env = "ALMANAC_OIDC_LIFETIME", value_name = "SECONDS")]
    #[arg(default_value = "43200", value_parser = value_parser!(i64).range(1..=14 * 24 * 3600))]
    pub lifetime_seconds: i64,
}

/// What ties the provider's answer to the browser that set out. It waits in that browser's cookie,
/// so any node can finish.
#[derive(Serialize, Deserialize)]
pub struct PendingSignOn {
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    /// The page to go on to.
    pub next: String,
}

/// What the provider says of a person.
pub struct Account {
    pub identity: Identity,
    pub name: Option<String>,
    pub email: Option<Email>,
    pub groups: Groups,
}

pub enum Groups {
    /// The groups as the claim lists them.
    Claimed(Vec<String>),
    /// The object ids that Microsoft Graph gave, since the claim would have been too long.
    ObjectIds(Vec<String>),
    /// The provider left them out, which is not to say that there are none.
    Unknown,
}

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Debug, Serialize, Deserialize)]
struct AnyClaims(Map<String, Value>);

impl AdditionalClaims for AnyClaims {}

impl Provider {
    pub fn is_set(&self) -> bool {
        self.issuer.is_some()
    }

    /// Begins a sign-on. Gives where to send the browser, and what its cookie must hold meanwhile.
    pub fn begin(&self, callback: Url, next: String) -> Result<(Url, PendingSignOn)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = self
            .client(callback)?
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(self.scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, PendingSignOn { state, nonce, verifier, next }))
    }

    pub fn finish(&self, callback: Url, pending: PendingSignOn, code: String) -> Result<Account> {
        let client = self.client(callback)?;
        let exchange = client.exchange_code(AuthorizationCode::new(code))?;
        let tokens = exchange.set_pkce_verifier(pending.verifier).request(&send)?;
        let id_token = tokens.id_token().context("it gave no ID token")?;
        // Zitadel names its project as an audience too. `azp` then says whom the token was given to.
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let verified = id_token.claims(&verifier, &pending.nonce)?;
        let is_ours = match verified.authorized_party() {
            Some(party) => party == client.client_id(),
            None => verified.audiences().len() == 1,
        };
        ensure!(
            is_ours,
            "its ID token may have been issued to another client; see its aud and azp"
        );

        // Read again, now that it is verified, for the claims that have no type.
        let jwt = id_token.to_string();
        let payload = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1).unwrap_or_default())?;
        let mut claims =
            Claims { id_token: serde_json::from_slice(&payload)?, user_info: Value::Null };
        if claims.lack_some(&self.groups_claim)
            && let Ok(request) =
                client.user_info(tokens.access_token().clone(), Some(verified.subject().clone()))
        {
            let info: Result<UserInfoClaims<AnyClaims, CoreGenderClaim>, _> =
                request.request(&send);
            match info {
                Ok(info) => claims.user_info = serde_json::to_value(info)?,
                Err(error) if claims.lack_essentials(&self.groups_claim) => {
                    return Err(error.into());
                }
                // The email then counts as not verified, which someone who is linked does not need.
                Err(error) => tracing::warn!(%error, "the provider's user info could not be read"),
            }
        }

        let groups = match claims.groups(&self.groups_claim) {
            Some(groups) => Groups::Claimed(groups),
            None => groups_from_graph(&client, tokens.access_token()).unwrap_or_else(|error| {
                tracing::warn!(
                    "the provider left someone's groups out, and asking for them failed: {error:#}"
                );
                Groups::Unknown
            }),
        };
        let identity = Identity {
            issuer: verified.issuer().as_str().into(),
            subject: verified.subject().as_str().into(),
        };
        Ok(Account { identity, name: claims.name(), email: claims.email(), groups })
    }

    fn client(&self, callback: Url) -> Result<Client> {
        let (issuer, id) =
            self.issuer.as_ref().zip(self.client_id.clone()).context("none is set")?;
        let secret = self.client_secret.clone().map(ClientSecret::new);
        let metadata = CoreProviderMetadata::discover(issuer, &send)?;
        let client = CoreClient::from_provider_metadata(metadata, ClientId::new(id), secret);
        Ok(client.set_redirect_uri(RedirectUrl::from_url(callback)))
    }
}

impl Groups {
    /// The groups, unless it cannot be told which of `mapped` the person is in.
    pub fn among<'a>(self, mut mapped: impl Iterator<Item = &'a String>) -> Option<Vec<String>> {
        let is_object_id = |group: &String| {
            group.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                && group.chars().all(|symbol| symbol == '-' || symbol.is_ascii_hexdigit())
        };
        match self {
            Self::Claimed(groups) => Some(groups),
            Self::ObjectIds(ids) => mapped.all(is_object_id).then_some(ids),
            Self::Unknown => mapped.next().is_none().then(Vec::new),
        }
    }
}

impl PendingSignOn {
    pub fn to_cookie(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(manifests::json::canonical(self))
    }

    /// The sign-on in `cookie`, if `state` shows that the provider is answering that one.
    pub fn answered(cookie: &str, state: &str) -> Option<Self> {
        let pending: Self =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?).ok()?;
        (pending.state.secret() == state).then_some(pending)
    }
}

/// Entra ID's user info is on Microsoft Graph, so Graph's address follows from it, and the access
/// token goes to no host that has not had it already.
fn groups_from_graph(client: &Client, token: &AccessToken) -> Result<Groups> {
    #[derive(Deserialize)]
    struct Answer {
        value: Vec<String>,
    }

    let user_info = client.user_info_url().context("it has no user info")?.url();
    let request = ureq::http::Request::post(user_info.join("/v1.0/me/getMemberObjects")?.as_str())
        .header("authorization", format!("Bearer {}", token.secret()))
        .header("content-type", "application/json")
        .body(json!({ "securityEnabledOnly": false }).to_string().into_bytes())?;
    let response = send(request)?;
    let status = response.status();
    ensure!(status.is_success(), "it answered {status}; Entra ID needs the scope User.Read");
    Ok(Groups::ObjectIds(serde_json::from_slice::<Answer>(response.body())?.value))
}

fn send(request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
    let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
    let config = config.tls_config(client::tls_config());
    let agent = ureq::Agent::from(config.timeout_global(Some(Duration::from_secs(10))).build());
    let response =
        if request.body().is_empty() { agent.run(request.map(drop)) } else { agent.run(request) };
    let (head, mut body) = response?.into_parts();
    Ok(HttpResponse::from_parts(head, body.read_to_vec()?))
}

fn issuer(text: &str) -> Result<IssuerUrl> {
    let issuer = IssuerUrl::new(text.into())?;
    let is_loopback = match issuer.url().host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    ensure!(
        issuer.url().scheme() == "https" || is_loopback,
        "a provider on another machine needs https"
    );
    Ok(issuer)
}
