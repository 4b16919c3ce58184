include!("../scripts/offline_queries.rs");

fn main() {
    check_queries_offline();
}
