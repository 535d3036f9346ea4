//! Keeping other sites out. A browser lets any page send requests to this machine, but says where they come from.

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use std::net::SocketAddr;

pub(super) async fn own_pages_only(State(address): State<SocketAddr>, request: Request, next: Next) -> Response {
    let mut response = match refusal(address, &request) {
        Some(reason) => (StatusCode::FORBIDDEN, format!("Refused: {reason}. Open http://{address}/\n")).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in [
        ("cache-control", "no-store"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(address: SocketAddr, request: &Request) -> Option<&'static str> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    // Another name for this address would be another site's, pointed here to get round the browser's rules.
    let host = text(header::HOST).unwrap_or_default();
    if !is_own_host(address, host) {
        return Some("that is not this server's name");
    }
    let is_own = text(header::ORIGIN).map(|origin| origin == format!("http://{host}"));
    match is_own {
        Some(false) => Some("this request comes from another site"),
        None if request.method() == Method::POST => Some("a form must say which page it comes from"),
        Some(true) | None => None,
    }
}

fn is_own_host(address: SocketAddr, host: &str) -> bool {
    let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
    let is_named = name == address.ip().to_string() || (name == "localhost" && address.ip().is_loopback());
    is_named && port == address.port().to_string()
}
