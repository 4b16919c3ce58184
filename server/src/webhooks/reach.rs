//! Keeps webhooks from reaching into the network that Almanac runs in.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;

/// IANA's special-purpose ranges. Of IPv6, all but global unicast, and the parts of that which
/// carry an IPv4 address or are not routed.
static PRIVATE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
        203.0.113.0/24 224.0.0.0/3 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    ranges.split_whitespace().map(|range| range.parse().expect("a network")).collect()
});

#[derive(Debug, thiserror::Error)]
#[error("{0} is a private address; an operator can allow its network with --webhook-allow")]
pub struct Private(IpAddr);

/// The networks that the operator allows. As a resolver, it judges the very addresses that are then
/// connected to, so a name that changes its answer gains nothing.
#[derive(Debug)]
pub struct AddressFilter(pub Vec<IpNet>);

impl AddressFilter {
    fn check(&self, address: IpAddr) -> Result<(), Private> {
        let address = address.to_canonical();
        let is_in = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address));
        if is_in(&PRIVATE) && !is_in(&self.0) { Err(Private(address)) } else { Ok(()) }
    }

    /// Reads a new webhook's address, and refuses at once what every delivery would refuse. It
    /// blocks while the name is resolved.
    pub fn validate_url(&self, text: &str) -> Result<Url, String> {
        let url =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("expected an address such as https://hooks.example.com/almanac")?;
        // A name that does not resolve yet may do so by the first message.
        for address in url.socket_addrs(|| None).unwrap_or_default() {
            self.check(address.ip()).map_err(|why| why.to_string())?;
        }
        Ok(url)
    }
}

impl Resolver for AddressFilter {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        let checked = addresses.iter().try_for_each(|address| self.check(address.ip()));
        checked.map(|()| addresses).map_err(|why| ureq::Error::Other(why.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(allowed: &[&str], address: &str) -> bool {
        AddressFilter(allowed.iter().map(|network| network.parse().unwrap()).collect())
            .check(address.parse().unwrap())
            .is_ok()
    }

    #[test]
    fn private_addresses_are_refused_however_they_are_written() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.0.1 172.31.255.255 192.168.0.1 \
            255.255.255.255 :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1 ff02::1";
        assert_eq!(private.split_whitespace().find(|address| allows(&[], address)), None);
        assert!(["172.32.0.0", "100.128.0.0", "2400::"].iter().all(|address| allows(&[], address)));
    }

    #[test]
    fn an_operator_allows_one_network_and_no_more() {
        assert!(allows(&["10.20.0.0/16"], "10.20.3.4"));
        assert!(!allows(&["10.20.0.0/16"], "10.21.3.4"));
    }
}
