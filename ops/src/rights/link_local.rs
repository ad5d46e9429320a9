//! The addresses at which clouds hand out a machine's credentials: the link-local ones, and two of the same use.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

const METADATA_SERVICES: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)), IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254))];

/// Their hosts as the browser spells them, with `*` and `?`. A few others match too, which are of no use to anyone.
pub const WILDCARDS: [&str; 11] = [
    "169.254.*.*",
    "100.100.100.200",
    "[fe8?:*]",
    "[fe9?:*]",
    "[fea?:*]",
    "[feb?:*]",
    "[fd00:ec2::254]",
    "[::ffff:a9fe:*]",
    "[::ffff:6464:64c8]",
    "[64:ff9b:*:a9fe:*]",
    "[64:ff9b:*:6464:64c8]",
];

/// The same as regular expressions. Chrome refuses a rule whose expression is much longer than these.
pub const EXPRESSIONS: [&str; 3] = [
    r"(169\.254\.\d+\.\d+|100\.100\.100\.200)",
    r"\[(fe[89ab]\w:[^/]*|fd00:ec2::254)\]",
    r"\[(::ffff|64:ff9b:[^/]*):(a9fe:\w+|6464:64c8)\]",
];

pub fn is_link_local(address: IpAddr) -> bool {
    let address = match address.to_canonical() {
        // A NAT64 gateway leads to the IPv4 address in the last four bytes.
        IpAddr::V6(address) if address.segments()[..2] == [0x64, 0xff9b] => {
            Ipv4Addr::from_bits(address.to_bits() as u32).into()
        }
        address => address,
    };
    METADATA_SERVICES.contains(&address)
        || match address {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        }
}
