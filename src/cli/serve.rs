//! `serve`.

use super::{
    folder::Folder,
    output::{Done, Out},
    publish,
};
use crate::{
    diagnostic::{Code, Diagnostic, Error, Report},
    serve::{self, Site},
    sources::{Content, Files, Request, shipped_games},
    web::{App, Host, Publication},
};
use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::Arc,
};

/// The ports that are tried in turn. One that stays the same lets an open tab go on after a restart.
const PORTS: std::ops::Range<u16> = 4620..4640;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// Characters, rule files, folders of rules or shipped ids. The first is opened
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// The port to listen on, or 0 for any free one [default: 4620, or the next that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, but do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Also give phones on the local network a builder for the named rules. `--lan=ADDRESS` says which network
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, require_equals = true)]
    lan: Option<Option<Ipv4Addr>>,
}

pub(super) fn run(args: &Serve, out: &mut Out) -> Done {
    let mut report = Report::default();
    for target in &args.targets {
        Request::typed(&target.to_string_lossy()).locate(&Files::disk(), &mut report);
    }
    report.into_result(())?;
    let store = Arc::new(Folder::with_targets(&args.targets));
    let app = App::new(Host::Served { targets: args.targets.clone() }, store, publish::engine());
    let listener = listen(Ipv4Addr::LOCALHOST, args.port)?;
    let own = listener.local_addr()?;
    let address =
        format!("http://{own}/{}", args.targets.first().map_or(String::new(), |target| app.address_of(target)));
    let mut sites = vec![Site::app(listener, app)?];
    let mut greeting = format!("Rulesmith is at {address}\n");
    if let Some(network) = args.lan {
        let document = players_rules(&args.targets)?.document(publish::engine().as_deref())?;
        let listener = listen(network.or_else(serve::own_address).ok_or_else(no_network)?, Some(own.port()))?;
        let players = format!("http://{}/", listener.local_addr()?);
        greeting += &format!("Players on this network open {players}\n{}\n", serve::qr_code(&players));
        sites.push(Site::document(listener, document)?);
    }
    out.print(&greeting)?;
    out.flush()?;
    out.remark("Work is saved in this folder as it goes. Ctrl-C stops the server.");
    if !args.no_open && open::that_detached(&address).is_err() {
        out.remark("No browser could be started, so open that address yourself.");
    }
    Ok(serve::run(sites)?)
}

/// The rules among the targets, or the shipped games if there are none.
fn players_rules(targets: &[PathBuf]) -> Result<Publication, Error> {
    let files = Files::disk();
    let rules = targets.iter().filter(|target| files.content(target) != Content::Character);
    let mut names: Vec<_> = rules.map(|target| target.to_string_lossy()).collect();
    if names.is_empty() {
        names = shipped_games().into_iter().map(Into::into).collect();
    }
    Publication::of(&names, &[] as &[&str], &files)
}

fn listen(address: Ipv4Addr, port: Option<u16>) -> Result<TcpListener, Diagnostic> {
    let ports: Vec<_> = port.map_or_else(|| PORTS.collect(), |port| vec![port]);
    let candidates: Vec<_> = ports.iter().map(|&port| (address, port).into()).collect();
    TcpListener::bind(&candidates[..]).map_err(|error: io::Error| {
        Diagnostic::new(Code::CannotListen, format!("cannot listen on {address}:{}: {error}", ports[0]))
            .help("if the port is in use, `--port 0` takes any free one")
    })
}

fn no_network() -> Diagnostic {
    Diagnostic::new(Code::CannotListen, "this machine is on no local network")
        .help("join the network that the phones are on, or give this machine's address: `--lan=192.168.1.20`")
}
