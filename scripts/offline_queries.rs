/// Has `sqlx::query!` read the committed `.sqlx` unless told otherwise. The macro would otherwise
/// connect to any `DATABASE_URL` that is set, so a user's own database could break the build.
fn check_queries_offline() {
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE_DIR");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
