//! Reads `DATABASE_URL`.

use std::fs::File;
use std::io::ErrorKind;
use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

/// The connection settings in `url`. Unlike Postgres's own clients, Almanac checks the certificate of
/// another host unless `sslmode` says not to.
pub fn options_of(url: &str) -> Result<PgConnectOptions> {
    const EXAMPLE: &str = "DATABASE_URL is not like postgres://user:password@host/database";
    ensure!(url.starts_with("postgres"), EXAMPLE);
    let options: PgConnectOptions = url.parse().context(EXAMPLE)?;
    let url = Url::parse(url).context(EXAMPLE)?;
    let setting = |names: &[&str], variable: &str| {
        let in_url = url.query_pairs().find(|(name, _)| names.contains(&&**name));
        in_url.map(|(_, value)| value.into_owned()).or_else(|| std::env::var(variable).ok())
    };
    let names_a_mode = setting(&["sslmode", "ssl-mode"], "PGSSLMODE").is_some();
    let authority = setting(&["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT");
    let names_an_authority = authority.is_some();
    // The files are opened now: a missing one would otherwise fail each connection, like an outage.
    let options = match authority.as_deref() {
        Some("system") => options.ssl_root_cert_from_pem(Vec::new()),
        Some(file) => require_readable(file).map(|()| options)?,
        None => options,
    };
    let client_files = [
        setting(&["sslcert", "ssl-cert"], "PGSSLCERT"),
        setting(&["sslkey", "ssl-key"], "PGSSLKEY"),
    ];
    client_files.iter().flatten().try_for_each(|file| require_readable(file))?;
    let is_socket = options.get_socket().is_some() || options.get_host().starts_with('/');
    let is_local = is_loopback(options.get_host())
        && setting(&["hostaddr"], "PGHOSTADDR").is_none_or(|address| is_loopback(&address));
    let mode = match options.get_ssl_mode() {
        mode if is_socket => mode,
        _ if !names_a_mode && (names_an_authority || !is_local) => PgSslMode::VerifyFull,
        // sqlx trusts the system's store beside the file, so with no check of the name, anyone's
        // certificate from a public authority would pass.
        PgSslMode::Require if names_an_authority => PgSslMode::VerifyFull,
        PgSslMode::VerifyCa => PgSslMode::VerifyFull,
        mode => mode,
    };
    // PgBouncer refuses a client that sets `extra_float_digits` as it connects.
    Ok(options.ssl_mode(mode).extra_float_digits(None))
}

/// Fails if `file` cannot be opened. sqlx also takes PEM text in place of a file's name, so that passes.
fn require_readable(file: &str) -> Result<()> {
    if !file.trim_start().starts_with("-----BEGIN") {
        File::open(file).with_context(|| {
            format!("could not read {file}, which the settings of Postgres name")
        })?;
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// The socket's path, or the host and port, for messages. It never holds the password.
pub fn place(options: &PgConnectOptions) -> String {
    options.get_socket().map_or_else(
        || format!("{}:{}", options.get_host(), options.get_port()),
        |socket| socket.display().to_string(),
    )
}

/// What to do about a failure to connect.
pub fn remedy(error: &anyhow::Error, options: &PgConnectOptions) -> &'static str {
    let is_tls = match error.downcast_ref() {
        Some(sqlx::Error::Tls(_)) => true,
        Some(sqlx::Error::Io(error)) => error.kind() == ErrorKind::InvalidData,
        _ => false,
    };
    if is_tls && matches!(options.get_ssl_mode(), PgSslMode::VerifyFull) {
        "its certificate must be for that name, from an authority in the system's store or in \
         ?sslrootcert=FILE. On a network that you trust, add ?sslmode=prefer to DATABASE_URL"
    } else {
        "check DATABASE_URL"
    }
}

#[test]
fn another_host_is_verified_unless_the_url_says_otherwise() {
    for (url, mode) in [
        ("db.studio.example/live", "VerifyFull"),
        ("10.0.0.7/live", "VerifyFull"),
        ("localhost/live?hostaddr=10.0.0.7", "VerifyFull"),
        ("localhost/live?host=db.studio.example", "VerifyFull"),
        ("localhost/live?sslrootcert=system", "VerifyFull"),
        ("db.studio.example/live?sslmode=require&sslrootcert=/dev/null", "VerifyFull"),
        ("db.studio.example/live?sslmode=verify-ca", "VerifyFull"),
        ("db.studio.example/live?sslmode=require", "Require"),
        ("db.studio.example/live?sslmode=disable", "Disable"),
        ("localhost/live", "Prefer"),
        ("127.0.0.1/live", "Prefer"),
        ("[::1]/live", "Prefer"),
        ("db.studio.example/live?host=/run/postgresql", "Prefer"),
    ] {
        let options = options_of(&format!("postgres://almanac@{url}")).unwrap();
        assert_eq!(format!("{:?}", options.get_ssl_mode()), mode, "{url}");
    }
}

#[test]
fn a_certificate_that_cannot_be_read_is_named() {
    let refusal =
        options_of("postgres://db.studio.example/live?sslrootcert=/typo.pem").unwrap_err();
    assert!(refusal.to_string().contains("could not read /typo.pem"), "{refusal}");
}
