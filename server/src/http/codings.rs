use axum::http::{HeaderMap, header};

/// The content codings in `Accept-Encoding`, each with its weight.
pub fn offered_codings(request: &HeaderMap) -> impl Iterator<Item = (&str, f32)> {
    let lists =
        request.get_all(header::ACCEPT_ENCODING).into_iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).filter_map(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        Some((name.trim(), weight.split_once('=')?.1.trim().parse().ok()?))
    })
}
