//! The address by which a listener can be reached.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Nobody can connect to a wildcard, so loopback stands for it.
pub fn reachable(listening: IpAddr) -> IpAddr {
    match listening {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        address => address,
    }
}
