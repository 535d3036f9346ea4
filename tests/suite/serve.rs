//! The web server, over real connections to this machine's loopback address.

use crate::support::{BRUNNA, Folder, folder};
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

struct Server {
    process: Child,
    /// As the first line gives it.
    address: String,
    host: String,
}

impl Server {
    fn start(folder: &Folder, targets: &str) -> Self {
        let mut command = folder.command(&format!("serve --no-open --port 0 {targets}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = line[line.find("http://").unwrap()..].to_owned();
        Self { process, host: address.split('/').nth(2).unwrap().into(), address }
    }

    /// Gives the whole response.
    fn send(&self, start: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request =
            format!("{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        // A refusal can come, and the connection close, before all is sent.
        drop(stream.write_all(request.as_bytes()));
        let mut response = String::new();
        drop(stream.read_to_string(&mut response));
        response
    }

    fn get(&self, query: &str) -> String {
        self.send(&format!("GET /?{query}"), &format!("Host: {}\r\n", self.host), "")
    }

    fn post(&self, query: &str, form: &str) -> String {
        self.send(&format!("POST /?{query}"), &format!("Host: {0}\r\nOrigin: http://{0}\r\n", self.host), form)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

const RENAME: &str = "do=answer&path=name&value=Helga";

#[test]
fn the_first_line_opens_what_was_named() {
    let folder = folder().with("b.toml", BRUNNA).with("r.toml", "[ruleset]\nextends = 'heritage'");
    for (target, page) in
        [("", "/"), ("b.toml", "/?page=build&file=b.toml"), ("r.toml", "/?page=workbench&game=r.toml")]
    {
        let server = Server::start(&folder, target);
        assert!(
            server.address.starts_with("http://127.0.0.1:") && server.address.ends_with(page),
            "{}",
            server.address
        );
    }
    folder.run("serve --no-open --port 0 c.toml").ends(1).says("c.toml");
}

#[test]
fn a_port_in_use_is_named() {
    let folder = folder();
    let server = Server::start(&folder, "");
    let port = server.host.split(':').nth(1).unwrap();
    folder.run(&format!("serve --no-open --port {port}")).ends(1).says("cannot-listen").says("--port 0");
}

#[test]
fn a_page_comes_whole_under_a_strict_policy() {
    let folder = folder().with("b.toml", BRUNNA);
    let page = Server::start(&folder, "").get("");
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("Brunna") && page.contains("Heritage"));
    let policy = page.lines().find(|line| line.starts_with("content-security-policy: default-src 'none'")).unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"), "{policy}");
}

#[test]
fn other_sites_can_neither_read_nor_write() {
    let folder = folder().with("b.toml", BRUNNA);
    let server = Server::start(&folder, "");
    let host = &server.host;
    let port = host.split(':').nth(1).unwrap();
    for headers in [
        format!("Host: elsewhere.example:{port}\r\nOrigin: http://elsewhere.example:{port}\r\n"),
        format!("Host: {host}.elsewhere.example\r\n"),
        format!("Host: {host}\r\nOrigin: http://elsewhere.example\r\n"),
        format!("Host: {host}\r\nOrigin: http://127.0.0.1:1\r\n"),
        format!("Host: {host}\r\nOrigin: null\r\n"),
    ] {
        for method in ["GET", "POST"] {
            assert!(
                server
                    .send(&format!("{method} /?page=build&file=b.toml"), &headers, RENAME)
                    .starts_with("HTTP/1.1 403"),
                "{headers}"
            );
        }
    }
    assert!(
        server.send("POST /?page=build&file=b.toml", &format!("Host: {host}\r\n"), RENAME).starts_with("HTTP/1.1 403")
    );
    server.get(&format!("page=build&file=b.toml&{RENAME}"));
    assert_eq!(folder.read("b.toml"), BRUNNA);
    assert!(server.send("GET /", &format!("Host: localhost:{port}\r\n"), "").starts_with("HTTP/1.1 200"));
    server.post("page=build&file=b.toml", RENAME);
    assert!(folder.read("b.toml").contains("Helga"));
}

#[test]
fn nothing_outside_the_folder_and_the_targets_is_read_or_written() {
    let outside = folder()
        .with("secret.toml", BRUNNA)
        .with("named.toml", BRUNNA)
        .with("rules.toml", "[ruleset]\nname = 'Brunna'");
    let [secret, named, rules] =
        ["secret.toml", "named.toml", "rules.toml"].map(|name| outside.path(name).display().to_string());
    let inside = folder().with("leads-out.toml", format!("ruleset = '{rules}'"));
    let relative = pathdiff::diff_paths(&secret, inside.path("")).unwrap().display().to_string();
    let mut ways = vec![secret.clone(), format!("missing/../{relative}"), relative];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, inside.path("link.toml")).unwrap();
        std::os::unix::fs::symlink(outside.path(""), inside.path("door")).unwrap();
        ways.extend(["link.toml".into(), "door/secret.toml".into()]);
    }
    let server = Server::start(&inside, &format!("\"{named}\""));
    for way in ways {
        for query in ["page=sheet&file", "page=file&file", "download=character&file", "page=book&game"] {
            let page = server.get(&format!("{query}={way}"));
            assert!(page.contains("is outside the folder") && !page.contains("Brunna"), "{query}={way}");
        }
        for form in [RENAME, "do=delete", "do=rewrite&text=x"] {
            server.post(&format!("page=build&file={way}"), form);
        }
    }
    assert!(server.get("page=sheet&file=leads-out.toml").contains("is outside the folder"));
    assert_eq!(server.get("").matches("<h3>Brunna</h3>").count(), 1, "only the named one is listed");
    assert_eq!(outside.read("secret.toml"), BRUNNA);
    server.post(&format!("page=build&file={named}"), RENAME);
    assert!(outside.read("named.toml").contains("Helga"));
}

#[test]
fn a_huge_request_is_refused_and_a_stalled_one_holds_up_no_other() {
    let folder = folder().with("b.toml", BRUNNA);
    let server = Server::start(&folder, "");
    let mut stalled = TcpStream::connect(&server.host).unwrap();
    write!(stalled, "POST / HTTP/1.1\r\nHost: {0}\r\nOrigin: http://{0}\r\nContent-Length: 9\r\n\r\ndo=", server.host)
        .unwrap();
    let response = server.post("page=build&file=b.toml", &format!("{RENAME}&more={}", "x".repeat(32_000_000)));
    assert!(response.starts_with("HTTP/1.1 413"), "{response}");
    assert!(server.get("").contains("Brunna"));
}

#[test]
fn changes_from_tabs_and_commands_at_once_are_all_kept() {
    let rules: String = (0..8).map(|at| format!("[choice.n{at}]\ntype = 'number'\n")).collect();
    let folder =
        folder().with("g.toml", format!("[ruleset]\n{rules}")).with("c.toml", "# mine\nruleset = './g.toml'\n");
    let server = Server::start(&folder, "");
    std::thread::scope(|scope| {
        for at in 0..6 {
            let server = &server;
            scope.spawn(move || server.post("page=build&file=c.toml", &format!("do=answer&path=n{at}&value={at}")));
        }
        // `edit` refuses a clash, and is tried again as its user would.
        for at in 6..8 {
            let folder = &folder;
            scope.spawn(move || {
                (0..20).find(|_| folder.run(&format!("edit c.toml --set n{at}={at}")).status == Some(0))
            });
        }
    });
    assert_eq!(folder.run("sheet c.toml --format json").json()["status"], "legal");
    assert!(folder.read("c.toml").starts_with("# mine\n"));
}
