//! The web server: HTTP on this machine for the app, and on the local network for the players' file alone.

mod guard;
mod network;

pub(crate) use network::{own_address, qr_code};

use crate::{
    limits,
    web::{App, Document, Reply, Request},
};
use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, RawQuery, State},
    http::{HeaderMap, StatusCode, header},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::get,
};
use std::{io, net::TcpListener, sync::Arc};

/// Something to serve, and where.
pub(crate) struct Site {
    listener: TcpListener,
    router: Router,
}

impl Site {
    pub fn app(listener: TcpListener, app: App) -> io::Result<Self> {
        let routes = get(answer).post(answer_form).with_state(Arc::new(app));
        Self::new(listener, Router::new().route("/", routes).layer(DefaultBodyLimit::max(limits::REQUEST_BYTES)))
    }

    /// One document that never changes. Nothing behind this site can read or write a file.
    pub fn document(listener: TcpListener, document: Document) -> io::Result<Self> {
        Self::new(listener, Router::new().route("/", get(async move || whole(document))))
    }

    fn new(listener: TcpListener, router: Router) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let guard = middleware::from_fn_with_state(listener.local_addr()?, guard::own_pages_only);
        Ok(Self { listener, router: router.layer(guard) })
    }

    async fn run(self) -> io::Result<()> {
        axum::serve(tokio::net::TcpListener::from_std(self.listener)?, self.router).await
    }
}

/// Serves until the process is ended.
pub(crate) fn run(sites: Vec<Site>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut running: tokio::task::JoinSet<_> = sites.into_iter().map(Site::run).collect();
        running.join_next().await.unwrap_or(Ok(Ok(())))?
    })
}

async fn answer(State(app): State<Arc<App>>, RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    respond(app, query, None, &headers).await
}

async fn answer_form(
    State(app): State<Arc<App>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    respond(app, query, Some(String::from_utf8_lossy(&body).into()), &headers).await
}

/// Each request gets a thread, so that a slow one holds up no other.
async fn respond(app: Arc<App>, query: Option<String>, form: Option<String>, headers: &HeaderMap) -> Response {
    let request = Request { query: query.unwrap_or_default(), form, entropy: rand::random() };
    let Ok(reply) = tokio::task::spawn_blocking(move || app.respond(&request)).await else {
        return (StatusCode::INTERNAL_SERVER_ERROR, "Rulesmith failed at this request. That is a bug in it.")
            .into_response();
    };
    let is_for_script = headers.get(header::ACCEPT).is_some_and(|accepted| accepted == "application/json");
    match reply {
        Reply::Page { title, html, address, stamp, .. } if !is_for_script => {
            whole(Document::served(&title, &html, &address, &stamp))
        }
        Reply::Download { text, .. } if !is_for_script => text.into_response(),
        reply => ([(header::CONTENT_TYPE, "application/json")], serde_json::json!(reply).to_string()).into_response(),
    }
}

fn whole(Document { html, policy }: Document) -> Response {
    ([(header::CONTENT_SECURITY_POLICY, format!("{policy}; frame-ancestors 'none'"))], Html(html)).into_response()
}
