//! How phones find this machine.

use qrcode::{QrCode, render::unicode::Dense1x2};
use std::net::{IpAddr, Ipv4Addr};

/// This machine's address on a private network. Home routers nearly always give out 192.168.x.x, so such a one comes first.
pub(crate) fn own_address() -> Option<Ipv4Addr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let private = interfaces.iter().filter_map(|interface| match interface.ip() {
        IpAddr::V4(address) if address.is_private() => Some(address),
        IpAddr::V4(_) | IpAddr::V6(_) => None,
    });
    private.min_by_key(|address| [192, 10, 172].iter().position(|first| *first == address.octets()[0]))
}

/// In block characters, for light text on a dark terminal. Phones read the reverse too.
pub(crate) fn qr_code(text: &str) -> String {
    let draw = |code: QrCode| code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    QrCode::new(text).map(draw).unwrap_or_default()
}
